"""What an image keeps, and what a reset takes away."""

import json
import random
import subprocess
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from harness import JDK
from shared_service import HERE, MODES, SharedService, guests

FIRST_STATE = ("[1, 1, 0, 0, 3557922173, first, pooled, request 1, c, half whole, none, en_US, main, 3, kept, 1000000, "
               "[, folder, folder/data=abcdefgh, folder/empty, link=kept, note=kept]]")
DEEDS = "scribble allocate collect exhaust recurse compile settings threads files descriptors streams".split()


class Greeter(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello")


class State(SharedService):
    def test_every_call_starts_from_the_state_that_initialization_left(self) -> None:
        chance = random.Random(5)
        for mode, cpus in [*((mode, 1) for mode in MODES), ({"isolation": "reset", "options": ["-XX:+UseG1GC"]}, 2)]:
            with self.subTest(cpus=cpus, **mode):
                self.deploy("Stateful", policy={"limits": {"memory": "96m", "cpus": cpus}}, **mode)
                refusals = self.refusals()
                lines = [*DEEDS, "files1", "files2", "files3", "files4", *["descriptors"] * 5]
                lines += [" ".join(f"{deed}{chance.randrange(100)}" for deed in chance.sample(DEEDS, 3))
                          for _ in range(8)]
                for line in lines if mode["isolation"] == "reset" else lines[-2:]:
                    self.assertEqual(self.call(line), FIRST_STATE, line)
                for line in ("scribble files throw", "scribble files mislead"):
                    self.client.invoke("it", line).expect(502)
                    self.assertEqual(self.call(), FIRST_STATE, line)
                self.assertEqual(self.refusals(), refusals)

    def test_only_seeded_generators_repeat_themselves(self) -> None:
        def parse(text: str) -> dict[str, str]:
            return {name: value for name, _, value in (line.partition("=") for line in text.splitlines())}

        hotspot = [str(JDK / "bin/java"), "-XX:TieredStopAtLevel=1", "-cp", str(guests()), "Chance"]
        expected = parse(subprocess.check_output(hotspot, text=True))
        for mode in MODES:
            self.deploy("Chance::draw", **mode)
            draws = [parse(self.call()) for _ in range(4)]
            for name, value in expected.items():
                values = {draw[name] for draw in draws}
                if name.startswith("seeded"):
                    self.assertEqual(values, {value}, (name, mode))
                else:
                    self.assertEqual(len(values), len(draws), (name, mode))

    def test_time_goes_on_and_timers_do_not_catch_up(self) -> None:
        for isolation in ("reset", "process", "reuse"):
            self.deploy("Timers::observe", isolation=isolation)
            for _ in range(2):
                time.sleep(0.4)  # 80 periods.
                before = time.monotonic_ns()
                interpreted, compiled, runs = json.loads(self.call())
                after = time.monotonic_ns()
                self.assertTrue(before < interpreted < compiled < after, isolation)
                self.assertLess(runs, (after - before) // 5_000_000 + 40, isolation)

    def test_a_refusal_names_the_resource_and_where_it_was_opened(self) -> None:
        lines = (HERE / "guests/Holder.java").read_text().splitlines()
        for what, resource, code in [("socket", "a socket is open", "SocketChannel.open"),
                                     ("pipe", "a pipe is open", "Pipe.open"),
                                     ("writer", "file is open for writing", "new FileOutputStream"),
                                     ("mapping", "a file is mapped", "channel.map"),
                                     ("deleted", "file was moved or deleted", "new FileInputStream"),
                                     ("initializer", 'the thread "slow" is waiting', "LockSupport.park")]:
            reply = self.try_deploy("Holder::use", options=[f"-Dhold={what}"], policy=self.grants)
            number = next(index for index, line in enumerate(lines, 1) if code + "(" in line)
            self.assertRegex(reply.json["error"], rf"{resource}.*\(Holder.java:{number}\).*--no-image")
        self.deploy("Holder::use", options=["-Dhold=garbage"])

    def test_each_call_has_the_whole_disk_limit(self) -> None:
        self.deploy("Shapes::write", policy={"limits": {"disk": "1m"}})
        for _ in range(5):
            self.assertEqual(self.call("900000"), "900000")
        self.assertEqual(self.client.invoke("it", "1100000").expect(502).json["status"], "disk_limit")

    def test_a_worker_that_cannot_be_reset_is_replaced(self) -> None:
        self.deploy("Holder::use", options=["-Dhold=socket"], policy=self.grants, image=False)
        refusals = self.refusals()
        self.assertEqual([self.call() for _ in range(3)], ["1"] * 3)
        self.assertGreaterEqual(self.refusals(), refusals + 2)

    def test_a_file_that_has_changed_is_not_read_as_the_old_one(self) -> None:
        file = self.service.shared / "data"
        file.write_text("old")
        self.deploy("Holder::use", options=[f"-Dhold={file}"], policy=self.grants)
        self.assertEqual([self.call(), self.call()], ["1 o"] * 2)
        file.write_text("newer")
        self.assertEqual(self.client.invoke("it", "").expect(502).json["exception"]["class"], "java.io.IOException")

    def test_a_client_without_connections_is_kept_with_its_selector(self) -> None:
        with HTTPServer(("127.0.0.1", 0), Greeter) as server:
            Thread(target=server.serve_forever).start()
            self.addCleanup(server.shutdown)
            policy = {"network": {"connect": [f"127.0.0.1:{server.server_port}"]}}
            client = self.service.tenant("fetcher", policy=policy)
            jar = client.upload(guests().read_bytes())
            for mode in MODES:
                client.deploy("it", class_path=[jar], handler="Fetcher::fetch", policy=policy, **mode)
                for _ in range(2):
                    self.assertEqual(client.call("it", f"http://127.0.0.1:{server.server_port}/"), "1 hello")
            self.assertEqual(client.metric("cordon_resets_refused_total"), 0)
            server.shutdown()

    def test_hooks_run_around_the_image(self) -> None:
        for isolation in ("reset", "process", "reuse"):
            self.deploy("Hooked::tell", isolation=isolation, policy=self.grants)
            for _ in range(2):
                self.assertEqual(self.call(), "[second beforeCheckpoint, first beforeCheckpoint, "
                                              "first afterRestore, second afterRestore] true")
        reply = self.try_deploy("Hooked::tell", options=["-Dfail=beforeCheckpoint"], policy=self.grants)
        self.assertIn("beforeCheckpoint failed", reply.json["error"])
