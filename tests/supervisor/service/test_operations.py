"""Starting, stopping, the store, and the limits of HTTP."""

import contextlib
import http.client
import json
import os
import pwd
import random
import resource
import select
import shutil
import signal
import socket
import sqlite3
import ssl
import subprocess
import time
import unittest

from case import Case, make_certificate
from harness import BUILD, MIB, PATIENCE, ROOT, Client, children_of, process_status, until


def read_to_end(peer: socket.socket) -> bytes:
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while part := peer.recv(MIB):
            received += part
    return received


class Lifetime(Case):
    def limit_file_size(self, size: int) -> None:
        """As the service's own user, since root may lack the capability to do it to another."""
        status = process_status(self.service.pid)
        subprocess.run(
            ["prlimit", "--pid", str(self.service.pid), f"--fsize={size}:"],
            check=True,
            user=int(status["Uid"].split()[0]),
            group=int(status["Gid"].split()[0]),
        )

    def test_an_acknowledged_deploy_survives_a_kill_at_any_instant(self) -> None:
        admin = self.serve()
        acknowledged = admin.deploy("f")["version"]

        def keep_deploying(latest: int) -> int:
            with contextlib.suppress(OSError, http.client.HTTPException):
                while True:
                    latest = admin.deploy("f", image=False, warmup=[admin.upload(f"echo {latest}".encode())])["version"]
            return latest

        delays = random.Random(5)
        for _ in range(8):
            deploying = self.threads.submit(keep_deploying, acknowledged)
            time.sleep(delays.uniform(0, 0.15))
            self.service.stop(signal.SIGKILL)
            acknowledged = deploying.result()
            self.service.start()
            serving = int(admin.call("f", "env AWS_LAMBDA_FUNCTION_VERSION"))
            self.assertIn(serving, (acknowledged, acknowledged + 1))
            acknowledged = serving

    def test_a_full_disk_is_a_clear_error_and_loses_nothing(self) -> None:
        """A limit on the size of files stands in for the disk."""
        admin = self.serve()
        jars = admin.deploy("f", isolation="reuse", image=False)["class_path"]
        until(lambda: admin.workers(state="idle"))
        self.limit_file_size(1)
        self.assert_error(
            admin.request("POST", "/v1/files", b"more"), 507, "disk that holds the service's state is full"
        )
        self.assert_error(admin.request("POST", "/v1/tenants", {"name": "t"}), 507, "is full")
        self.assert_error(admin.request("DELETE", "/v1/functions/f"), 507, "is full")
        self.assertEqual(admin.call("f", "count"), "1")
        self.limit_file_size(resource.getrlimit(resource.RLIMIT_FSIZE)[0])
        admin.deploy("g", class_path=jars)
        self.service.stop(signal.SIGKILL)
        self.service.start()
        self.assertEqual([function["name"] for function in admin.get("/v1/functions")["functions"]], ["f", "g"])
        admin.request("GET", "/v1/tenants/t").expect(404)

    def test_a_store_that_is_in_use_newer_or_damaged_is_refused(self) -> None:
        self.serve()
        second = subprocess.run(
            [BUILD / "cordon", "serve", *self.service.options],
            env=self.service.variables,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertIn("in use by another 'cordon serve'", second.stderr)
        self.service.stop()
        path = self.service.state / "cordon.db"
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
        before = path.read_bytes()
        self.assert_refuses_to_start("has format 99, from a newer Cordon")
        self.assertEqual(path.read_bytes(), before)
        path.write_bytes(b"?" * 4096)
        self.assert_refuses_to_start("file is not a database")

    def test_sigterm_lets_calls_finish(self) -> None:
        self.serve("--drain-time", "none")
        tenant = self.service.tenant("t", concurrency=1, policy=self.reading)
        tenant.deploy("f", policy=self.reading)
        gate = self.new_gate()
        calls = [self.block(tenant, "f", gate), self.threads.submit(tenant.invoke, "f", "echo")]
        until(lambda: tenant.metric("cordon_queued") == 1)
        with contextlib.closing(self.service.connect()) as kept:
            tenant.request("GET", "/healthz", connection=kept).expect(200)
            stopping = self.threads.submit(self.service.stop)
            until(lambda: self.service.events("draining"))
            self.assert_error(tenant.request("GET", "/healthz", connection=kept), 503, "stopping")
        gate.touch()
        self.assertEqual([call.result().status for call in calls], [200, 200])
        self.assertEqual(stopping.result(), 0)

    def test_draining_has_a_deadline(self) -> None:
        self.serve("--drain-time", "0")
        tenant = self.service.tenant("t", policy=self.reading)
        tenant.deploy("f", policy=self.reading)
        call = self.block(tenant, "f", self.new_gate())
        self.assertEqual(self.service.stop(), 0)
        self.assertEqual(call.result().json["message"], "the service stopped")

    @unittest.skipUnless(os.geteuid() == 0, "it needs root")
    def test_started_as_root_nothing_runs_as_root(self) -> None:
        admin = self.serve()
        admin.deploy("f", image=False)
        until(lambda: admin.workers(state="idle"))
        children = children_of(self.service.pid)
        self.assertEqual({process_status(pid)["Name"] for pid in children}, {"cordon-worker", "cordon-files"})
        for status in map(process_status, [self.service.pid, *children]):
            self.assertEqual(status["Uid"].split(), [str(pwd.getpwnam("nobody").pw_uid)] * 4)
            self.assertEqual((int(status["CapPrm"], 16), status["Groups"]), (0, ""))
        self.service.stop()
        self.assert_refuses_to_start("not an unprivileged user", "--user", "root")

    def test_an_update_under_a_running_service_is_noticed(self) -> None:
        self.prepare()
        programs = self.service.folder / "programs"
        programs.mkdir()
        for name in ("cordon", "cordon-service", "cordon-files", "cordon-worker"):
            shutil.copy(BUILD / name, programs)
        (programs / "images").symlink_to(BUILD / "images")
        self.service.program = programs / "cordon"
        admin = self.service.start().admin
        shutil.copy(BUILD / "cordon-files", programs / "cordon-worker")
        self.assert_error(admin.request("GET", "/healthz"), 503, "restart 'cordon serve'")
        self.assert_error(admin.try_deploy("f"), 500, "restart 'cordon serve'")

    def test_flags_win_over_the_file_and_that_over_port(self) -> None:
        file = self.prepare().folder / "config.json"
        file.write_bytes(b'\xef\xbb\xbf{"state": "relative",\r\n"tenant_memory": "1.5 GB", "tenant_queue": 5}\r\n')
        self.service.state = self.service.folder / "relative"
        self.service.options = ["--config", file, "--tenant-queue=6", "--listen", "127.0.0.1:0"]
        self.service.variables["PORT"] = "none"
        self.service.start()
        self.assertEqual(
            self.service.tenant("t").get("/v1/tenants/t")["quotas"],
            {"memory": 1536 * MIB, "concurrency": 8, "queue": 6, "storage": 1024 * MIB},
        )
        self.service.stop()
        self.service.options = ["--config", file]
        self.assert_refuses_to_start("'0.0.0.0:none' is not HOST:PORT")
        for settings, message in (
            ({"idle_tme": 1}, "did you mean 'idle_time'"),
            ({"workers": 0}, "the minimum is 1"),
            ({"tls_key": "key.pem"}, "needs both"),
        ):
            file.write_text(json.dumps(settings))
            self.assert_refuses_to_start(message)

    def test_the_sample_configuration_is_accepted(self) -> None:
        admin = self.serve("--config", ROOT / "etc/service/config.json")
        self.assertEqual(admin.service.tenant("t").get("/v1/tenants/t")["quotas"]["memory"], 512 * MIB)

    def test_tls(self) -> None:
        folder = self.prepare().folder
        make_certificate(folder, "service", "127.0.0.1")
        certificate, key = folder / "service.pem", folder / "service.key"
        self.service.options += ["--tls-certificate", certificate, "--tls-key", key]
        self.service.tls = ssl.create_default_context(cafile=certificate)
        admin = self.service.start().admin
        admin.deploy("f", handler="Probe::mirror")
        self.assertEqual(len(admin.call("f", "." * MIB)), MIB)
        self.assertEqual(admin.cordon("invoke", "f", "--data", "safe", SSL_CERT_FILE=str(certificate)), "safe")
        self.assertTrue(admin.request("POST", "/v1/functions/f/dump").expect(200).body.startswith(b"JAVA PROFILE"))
        self.assertIn("is not trusted", admin.command("ps").stderr)
        with socket.create_connection(("127.0.0.1", self.service.port), PATIENCE) as plain:
            plain.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            self.assertNotIn(b"HTTP", read_to_end(plain))


class Limits(Case):
    def open_with(self, text: str) -> socket.socket:
        peer = self.enterContext(socket.create_connection(("127.0.0.1", self.service.port), PATIENCE))
        peer.sendall(text.encode())
        return peer

    def head(self, path: str, size: int) -> str:
        token = self.service.admin.token
        return f"POST {path} HTTP/1.1\r\nAuthorization: Bearer {token}\r\nContent-Length: {size}\r\n\r\n"

    def test_what_is_too_large_or_too_deep_is_refused(self) -> None:
        admin = self.serve("--body-size", "1m", "--upload-size", "1k", "--header-size", "2k")
        self.assert_error(admin.request("POST", "/v1/runs", bytes(MIB + 1)), 413, "larger than 1m")
        self.assert_error(admin.request("POST", "/v1/files", bytes(1025)), 413, "larger than 1k")
        self.assert_error(admin.request("POST", "/v1/runs", b"[" * 100000), 400, "more than 32 deep")
        self.assert_error(admin.request("POST", "/v1/runs", {"args": [0] * 100001}), 400, "more than 100000 values")
        self.assert_error(admin.request("POST", "/v1/runs", b'{"main": "\xff"}'), 400, "not a JSON object")
        self.assert_error(admin.request("GET", "/v1/functions/%ff%0a%00"), 404, "no function")
        self.assert_error(admin.request("PUT", "/v1/runs"), 405, "method")
        self.assertRegex(read_to_end(self.open_with(self.head("/v1/runs", 1 << 40))), b"^HTTP/1.1 413")
        self.assertRegex(read_to_end(self.open_with(f"GET / HTTP/1.1\r\nA: {'a' * 3000}")), b"^HTTP/1.1 4")
        self.assertRegex(read_to_end(self.open_with("nonsense\r\n\r\n")), b"^HTTP/1.1 400")
        self.assertEqual(
            [event["status"] for event in self.service.events("request")], [413, 413, 400, 400, 400, 404, 405]
        )

    def test_slow_clients_are_dropped(self) -> None:
        self.serve("--request-time", "300ms", "--keep-alive-time", "300ms")
        silent, in_body = self.open_with(""), self.open_with(self.head("/v1/runs", 100) + "{")
        idle, dripping = self.open_with("GET /healthz HTTP/1.1\r\n\r\n"), self.open_with("GET / HTTP/1.1\r\nA: ")
        with contextlib.suppress(ConnectionError):
            until(lambda: dripping.send(b"a") and select.select([dripping], [], [], 0.05)[0])
        self.assertEqual([read_to_end(peer) for peer in (silent, in_body, dripping)], [b""] * 3)
        read_to_end(idle)

    def test_at_the_most_connections_the_quietest_makes_way(self) -> None:
        self.serve("--connections", "8", "--request-time", "none")
        idle = [self.open_with("") for _ in range(20)]
        Client(self.service, "").get("/healthz")
        self.assertEqual(read_to_end(idle[0]), b"")

    def test_clients_that_pipeline_or_leave_disturb_nothing(self) -> None:
        admin = self.serve()
        admin.request("PATCH", "/v1/tenants/default", {"policy": self.reading, "concurrency": 1}).expect(200)
        admin.deploy("f", policy=self.reading)
        gate = self.new_gate()
        path = "/v1/functions/f/invoke"
        leaving = self.open_with(self.head(path, len(f"await {gate}")) + f"await {gate}")
        until(lambda: admin.workers(state="busy"))
        pipelining = self.open_with(self.head(path, 0))
        until(lambda: admin.metric("cordon_queued") == 1)
        pipelining.sendall((self.head(path, 9) + "echo next" + "GET /healthz HTTP/1.0\r\n\r\n").encode())
        leaving.close()
        gate.touch()
        self.assertRegex(read_to_end(pipelining), b'(?s)^HTTP/1.1 502.*nextHTTP/1.0 200.*"ok"}$')
