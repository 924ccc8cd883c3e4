"""Deploys, calls and the pool."""

import os
import random
import socket
import threading
from typing import Any

from case import Case
from harness import MIB, until


class Functions(Case):
    def test_isolation_decides_what_a_call_sees_of_the_last(self) -> None:
        admin = self.serve()
        for isolation, counts, workers in (("reset", "111", 1), ("process", "111", 3), ("reuse", "123", 1)):
            for image in (True, False):
                with self.subTest(isolation=isolation, image=image):
                    name = f"{isolation}-{image}"
                    admin.deploy(name, isolation=isolation, image=image)
                    pids, replies = set(), ""
                    for _ in counts:
                        pids.add(until(lambda: admin.workers(function=name, state="idle"))[0]["pid"])
                        replies += admin.call(name, "count")
                    self.assertEqual(replies, counts)
                    self.assertIn(len(pids) - workers, range(int(admin.metric("cordon_images_improved_total")) + 1))
        self.assertEqual(admin.metric("cordon_resets_refused_total"), 0)

    def test_warm_ups_are_in_the_image_and_calls_are_not(self) -> None:
        admin = self.serve()
        admin.deploy("f", warmup=[admin.upload(b"count")] * 2)
        self.assertEqual([admin.call("f", "count") for _ in range(2)], ["3", "3"])
        self.assertEqual(self.service.stop(), 0)
        self.service.start()
        self.assertEqual(list(self.threads.map(admin.call, ["f"] * 4, ["count"] * 4)), ["3"] * 4)

    def test_a_failed_deploy_names_its_cause_and_the_old_version_serves(self) -> None:
        admin = self.serve()
        admin.deploy("f")
        settings: Any
        for settings, cause in (
            ({"handler": "Absent"}, "ClassNotFoundException: Absent"),
            ({"handler": "Probe::absent"}, "has no public method absent"),
            ({"class_path": [admin.upload(b"no jar")]}, "Probe"),
            (
                {"policy": {"env": {"INIT": "throw cold"}}},
                "initialization failed: java.lang.IllegalArgumentException: cold",
            ),
            ({"policy": {"env": {"INIT": "exit 0"}}}, "exited with status 0"),
            ({"policy": {"env": {"INIT": "hog"}, "limits": {"memory": "16m"}}}, "ran out of memory"),
            (
                {"warmup": [admin.upload(b"throw warm")]},
                "a warm-up call failed: java.lang.IllegalArgumentException: warm",
            ),
        ):
            self.assert_error(admin.try_deploy("f", **settings), 422, cause)
        for settings, cause in (
            ({"handler": ""}, "needs a handler"),
            ({"isolaton": "reset"}, "did you mean 'isolation'"),
            ({"isolation": "none"}, "none of reset, process and reuse"),
            ({"class_path": ["0" * 64]}, "no file has the digest"),
            ({"options": ["-jar"]}, "no -D, -X or -ea option"),
            ({"policy": {"limits": {"memory": "1k"}}}, "minimum"),
        ):
            self.assert_error(admin.try_deploy("f", **settings), 400, cause)
        self.assert_error(admin.try_deploy("a%2Fb"), 400, "is no name")
        self.assertEqual((admin.get("/v1/functions/f")["version"], admin.call("f", "echo old")), (1, "old"))

    def test_a_connection_from_the_initializer_needs_no_image(self) -> None:
        self.serve()
        with socket.create_server(("127.0.0.1", 0)) as peer:
            port = peer.getsockname()[1]
            grant = {"network": {"connect": [f"127.0.0.1:{port}"]}}
            tenant = self.service.tenant("t", policy=grant)
            policy = grant | {"env": {"INIT": f"connect {port}"}}
            self.assert_error(tenant.try_deploy("f", policy=policy), 422, "--no-image")
            for isolation in ("reuse", "reset"):
                tenant.deploy("f", policy=policy, image=False, isolation=isolation)
                self.assertEqual([tenant.call("f", "echo on") for _ in range(2)], ["on", "on"])

    def test_a_redeploy_drops_no_call(self) -> None:
        self.serve()
        tenant = self.service.tenant("t", policy=self.reading)
        policy = self.reading | {"limits": {"memory": "32m"}}
        tenant.deploy("f", policy=policy)
        gate = self.new_gate()
        old_call = self.block(tenant, "f", gate)
        finished = threading.Event()

        def keep_calling() -> list[int]:
            versions = []
            while not finished.wait(0.005):
                versions.append(int(tenant.call("f", "env AWS_LAMBDA_FUNCTION_VERSION")))
            return versions

        callers = [self.threads.submit(keep_calling) for _ in range(3)]
        try:
            for version, isolation in enumerate(("process", "reuse", "reset"), 2):
                tenant.deploy("f", policy=policy, isolation=isolation)
                self.assertEqual(tenant.call("f", "env AWS_LAMBDA_FUNCTION_VERSION"), str(version))
        finally:
            finished.set()
            gate.touch()
        for caller in callers:
            self.assertEqual(caller.result(), sorted(caller.result()))
        old_call.result().expect(200)

    def test_payloads_of_up_to_six_megabytes_come_back_whole(self) -> None:
        admin = self.serve()
        admin.deploy("f", handler="Probe::mirror")
        for size in (0, 1, *range(32768 - 72, 32768 + 9, 8), 6 * MIB, 5):
            body = random.Random(size).randbytes(size)
            self.assertTrue(admin.request("POST", "/v1/functions/f/invoke", body).expect(200).body == body, size)
        self.assert_error(admin.request("POST", "/v1/functions/f/invoke", bytes(6 * MIB + 1)), 413, "larger than 6m")

    def test_a_failed_call_is_a_report_and_the_next_call_works(self) -> None:
        admin = self.serve()
        for line, limits, status in (
            ("throw no", {}, "exception"),
            ("exit 3", {}, "exit"),
            ("exit 0", {}, "exit"),
            ("hog", {"memory": "16m"}, "memory_limit"),
            ("flood 2000", {"output": 1000}, "output_limit"),
            ("spin", {"cpu_time": "200ms"}, "cpu_limit"),
        ):
            with self.subTest(line):
                admin.deploy("f", policy={"limits": limits})
                admin.call("f", "echo first")
                reply = admin.invoke("f", line).expect(502)
                self.assertEqual(reply.json["status"], status)
                self.assertGreater(reply.json["peak_memory_bytes"], 0)
                logged = admin.get(f"/v1/functions/f/logs?request={reply.headers['X-Request-Id']}")["calls"]
                self.assertEqual([call["report"]["status"] for call in logged], [status])
                self.assertEqual(admin.call("f", "count"), "1")
        # A worker has only a moment to note its stacks, which on a loaded machine it can miss.
        until(lambda: "Probe.act" in str(admin.invoke("f", "spin").json.get("threads")))

    def test_a_refusal_is_in_the_report_of_its_own_call(self) -> None:
        admin = self.serve()
        admin.deploy("f", isolation="reuse")
        for path in (str(self.new_gate()) for _ in range(100)):
            self.assertEqual([denial["target"] for denial in admin.invoke("f", f"read {path}").json["denied"]], [path])

    def test_each_call_has_the_whole_limits(self) -> None:
        admin = self.serve()
        admin.deploy("f", isolation="reuse", policy={"limits": {"output": 1000}})
        self.assertEqual([admin.call("f", "flood 1000") for _ in range(3)], ["done"] * 3)

    def test_a_queued_call_gets_a_clean_worker_after_a_large_one(self) -> None:
        admin = self.serve("--tenant-concurrency", "1")
        admin.deploy("f")
        lines = [f"hold {100 * MIB}", "count"] * 2
        self.assertEqual(list(self.threads.map(admin.call, ["f"] * 4, lines)), ["done", "1"] * 2)

    def test_a_killed_worker_costs_only_the_call_that_it_had(self) -> None:
        self.serve()
        tenant = self.service.tenant("t", policy=self.reading)
        tenant.deploy("f", policy=self.reading)
        call = self.block(tenant, "f", self.new_gate())
        self.assertTrue(self.service.kill_worker(tenant.workers(state="busy")[0]["pid"]))
        self.assertEqual(call.result().expect(502).json["status"], "crash")
        self.assertEqual(tenant.call("f", "count"), "1")
        until(lambda: not [self.service.kill_worker(worker["pid"]) for worker in tenant.workers()])
        self.assertEqual(tenant.call("f", "count"), "1")

    def test_workers_scale_with_load_and_go_to_zero(self) -> None:
        self.serve("--idle-time", "0")
        tenant = self.service.tenant("t", policy=self.reading)
        tenant.deploy("f", policy=self.reading)
        until(lambda: not tenant.workers())
        descriptors = len(os.listdir(f"/proc/{self.service.pid}/fd"))
        gate = self.new_gate()
        calls = [self.block(tenant, "f", gate) for _ in range(3)]
        self.assertEqual(len(tenant.workers()), 3)
        gate.touch()
        self.assertEqual([call.result().status for call in calls], [200] * 3)
        until(lambda: not tenant.workers() and len(os.listdir(f"/proc/{self.service.pid}/fd")) <= descriptors)
        self.assertEqual(tenant.metric("cordon_memory_bytes"), 0)

    def test_logs_are_bounded_and_keep_what_there_is_to_tell(self) -> None:
        admin = self.serve("--log-size", "64k", "--tenant-log-size", "96k")
        for name in "fg":
            admin.deploy(name, isolation="reuse")
        admin.call("f", "print remarkable")
        for _ in range(500):
            admin.call("f", "echo")
        self.assertIn("remarkable\n", [call["output"] for call in admin.get("/v1/functions/f/logs")["calls"]])
        kept = {}
        for name in "fg":
            for _ in range(20):
                admin.call(name, "flood 100000")
            kept[name] = sum(len(call["output"]) for call in admin.get(f"/v1/functions/{name}/logs")["calls"])
            self.assertTrue(32 << 10 < kept[name] < 64 << 10, kept)
        self.assertLess(
            sum(len(call["output"]) for call in admin.get("/v1/functions/f/logs")["calls"]) + kept["g"], 96 << 10
        )

    def test_values_of_variables_are_never_shown(self) -> None:
        admin = self.serve("--log-requests", "all")
        shown = [admin.try_deploy("f", policy={"env": {"KEY": "hunter2"}}).expect(200), admin.invoke("f", "throw it")]
        shown += [
            admin.request("PATCH", "/v1/functions/f", {"policy": policy})
            for policy in ({}, {"env": ["=hunter2"]}, {"env": {"A=B": "hunter2"}}, {"env": {"KEY": ["hunter2"]}})
        ]
        shown += [
            admin.request("GET", path).expect(200)
            for path in (
                "/v1/functions",
                "/v1/functions/f",
                "/v1/functions/f/logs",
                "/v1/workers",
                "/v1/tenants",
                "/metrics",
            )
        ]
        self.assertNotIn("hunter2", self.service.log() + "".join(reply.body.decode() for reply in shown))
