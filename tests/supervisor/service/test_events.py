"""Asynchronous calls, and export and import, on one node."""

import base64
import json
import signal

from case import Case
from harness import Client, Service, until

QUICKLY = ("--event-retry-time", "10ms")


class Events(Case):
    def test_an_accepted_call_survives_a_kill(self) -> None:
        admin = self.serve()
        policy = {"files": {"write": [str(self.service.shared)]}}
        admin.request("PATCH", "/v1/tenants/default", {"policy": policy, "concurrency": 1}).expect(200)
        admin.deploy("probe", policy=policy)
        gate, marks = self.new_gate(), [self.new_gate() for _ in range(5)]
        running = admin.cordon("event", "send", "probe", "--data", f"await {gate}").strip()
        until(lambda: admin.workers(state="busy"))
        for mark in marks:
            admin.send_event("probe", f"write {mark}").expect(202)
        self.service.stop(signal.SIGKILL)
        self.assertFalse(any(mark.exists() for mark in marks))
        gate.touch()
        self.service.start()
        until(lambda: all(mark.exists() for mark in marks) and not admin.get("/v1/export/events")["events"])
        self.assertEqual(len(admin.get(f"/v1/functions/probe/logs?request={running}")["calls"]), 1)

    def test_a_failing_call_is_retried_and_then_kept(self) -> None:
        admin = self.serve(*QUICKLY, "--tenant-events", "2")
        client = self.service.tenant("acme", policy=self.reading)
        stranger = self.service.tenant("other")
        client.deploy("probe", policy=self.reading)
        file = self.new_gate()
        request = client.send_event("probe", f"read {file}").expect(202).headers["X-Request-Id"]
        (letter,) = until(client.dead_letters)
        self.assertEqual(
            (letter["request_id"], letter["attempts"], base64.b64decode(letter["payload_base64"]).decode()),
            (request, 3, f"read {file}"),
        )
        self.assertEqual(letter["report"]["exception"]["class"], "java.nio.file.NoSuchFileException")
        self.assertIn(request, client.cordon("event", "dead"))
        self.assertEqual(stranger.dead_letters(), [])
        stranger.request("DELETE", f"/v1/dead-letters/{letter['id']}").expect(404)

        client.send_event("probe", "throw it").expect(202)
        self.assert_error(client.send_event("probe", "echo"), 429, "may have no more")
        self.assert_error(client.send_event("probe", "." * (256 * 1024 + 1)), 413, "256k")
        self.assert_error(client.send_event("absent", ""), 404, "no function")
        file.touch()
        client.cordon("event", "retry", str(letter["id"]))
        until(lambda: client.metric("cordon_calls_total") == 7)
        calls = client.get(f"/v1/functions/probe/logs?request={request}")["calls"]
        self.assertEqual([call["report"]["status"] for call in calls], ["exception"] * 3 + ["ok"])

        until(client.dead_letters)
        admin.cordon("tenant", "remove", "acme")
        self.assertEqual(self.service.tenant("acme").dead_letters(), [])

    def test_a_retry_waits_and_a_call_outlasts_its_function(self) -> None:
        admin = self.serve("--event-retry-time", "1h")
        admin.deploy("probe", image=False)
        admin.send_event("probe", "throw it").expect(202)
        until(lambda: [event["attempts"] for event in admin.get("/v1/export/events")["events"]] == [1])
        admin.send_event("probe", "echo").expect(202)
        until(lambda: len(admin.get("/v1/export/events")["events"]) == 1)
        self.assertEqual(admin.metric("cordon_calls_total"), 2)

        record = {"request_id": "old", "function": "gone", "payload_base64": "", "attempts": 2}
        admin.request("POST", "/v1/import", {"kind": "event", "tenant": "default", "record": record}).expect(204)
        self.assertEqual(until(admin.dead_letters)[0]["report"]["message"], "the function is not deployed")


class Backups(Case):
    def test_an_export_restores_all_and_replaces_nothing(self) -> None:
        admin = self.serve("--event-attempts", "1")
        client = self.service.tenant("acme", memory="512m", policy={"env": {"SECRET": None}})
        for secret in ("first", "second"):
            client.deploy("probe", image=False, policy={"env": {"SECRET": secret}}, warmup=[client.upload(b"echo")])
        for _ in range(20):  # More than a page.
            client.send_event("probe", "throw it").expect(202)
        until(lambda: client.metric("cordon_dead_letters_total") == 20)
        self.assertEqual(client.command("export").returncode, 1)
        file = self.service.folder / "backup"
        admin.cordon("export", file)
        self.assertEqual(file.stat().st_mode & 0o777, 0o600)
        text = admin.cordon("export")
        self.assertEqual(file.read_text(), text)

        second = Service()
        self.addCleanup(second.close)
        target = second.start().admin
        lines = text.splitlines(keepends=True)
        for damaged, message in (
            ("".join(lines[:-1]), "cut short"),
            ("".join(lines[:2] + lines[3:]), "lost or added"),
            (text.replace('"base64":"UEs', '"base64":"UEt'), "do not match its digest"),
            (json.dumps({"kind": "cordon-export", "format": 2}), "format 2, from a newer Cordon"),
            ("PK", "no file of 'cordon export'"),
        ):
            self.assertIn(message, target.command("import", stdin=damaged).stderr)
        self.assertEqual(len(target.get("/v1/tenants")["tenants"]), 1)

        target.cordon("import", stdin="\ufeff" + text.replace("\n", "\r\n"))
        moved = Client(second, client.token)
        self.assertEqual(moved.cordon("event", "dead").count("IllegalArgumentException"), 20)
        target.cordon("import", file)
        self.assertEqual(target.get("/v1/export"), admin.get("/v1/export"))
        self.assertEqual(moved.call("probe", "env SECRET"), "second")
        moved.cordon("rollback", "probe")
        self.assertIn("'probe' exists already, and differs", target.command("import", file).stderr)
        self.assertEqual(moved.call("probe", "env SECRET"), "first")
