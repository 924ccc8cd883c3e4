"""Three nodes as one service."""

import os
from typing import Any

from cluster_case import ClusterCase
from harness import MIB, PATIENCE, Client, Service, until
from rig import name_of


class Together(ClusterCase):
    @classmethod
    def options(cls) -> list[list[str]]:
        patient = ["--nats-time", "1m", "--node-time", "1m", "--queue-time", "2m", "--tenant-burst", "none"]
        common = [*patient, "--event-retry-time", "10ms"]
        return [["--nats", server.url, *common] for server in cls.nats.servers]

    def stored_parts(self) -> int:
        """Of the files of this test's tenant."""
        return len(self.nats.stream("cordon-files", f"cordon.files.{self.name}.>")["state"].get("subjects", {}))

    def test_a_change_through_one_node_holds_on_all(self) -> None:
        first, second, third = clients = self.new_tenant()
        for client in clients:
            self.assertEqual(client.call("probe", "env AWS_LAMBDA_FUNCTION_VERSION"), "1")
        second.cordon("update", "probe", "-Dchanged=yes")
        self.assertEqual(third.get("/v1/functions/probe")["version"], 2)
        until(lambda: first.call("probe", "env AWS_LAMBDA_FUNCTION_VERSION") == "2")
        third.cordon("rollback", "probe")
        until(lambda: second.call("probe", "env AWS_LAMBDA_FUNCTION_VERSION") == "1")

        token = first.request("POST", f"/v1/tenants/{self.name}/tokens").expect(201).json
        for client in self.everywhere(token["token"]):
            client.call("probe", "echo")
        second.request("DELETE", f"/v1/tenants/{self.name}/tokens/{token['id']}").expect(204)
        until(lambda: all(client.invoke("probe", "echo").status == 401 for client in self.everywhere(token["token"])))

        self.admins[2].cordon("tenant", "remove", self.name)
        again = self.everywhere(self.nodes[1].tenant(self.name).token)
        for old, new in zip(clients, again):
            self.assertEqual(new.get("/v1/functions"), {"functions": []})
            old.invoke("probe", "echo").expect(401)

    def test_files_reach_every_node_and_go_when_nothing_uses_them(self) -> None:
        first, second, third = self.new_tenant()
        warmup = first.upload(b"echo " + os.urandom(MIB).hex().encode())
        second.deploy("large", warmup=[warmup], image=False, **self.probe)
        self.assertEqual(third.call("large", "echo it"), "it")
        self.assertEqual(self.stored_parts(), 1 + 9)
        third.cordon("undeploy", "large")
        until(lambda: self.stored_parts() == 1)
        self.assert_error(first.try_deploy("large", warmup=[warmup], **self.probe), 400, "no file has the digest")
        self.admins[0].cordon("tenant", "remove", self.name)
        until(lambda: self.stored_parts() == 0)

    def test_changes_that_race_are_all_kept(self) -> None:
        clients = self.new_tenant()
        path = f"/v1/tenants/{self.name}/tokens"
        additions = [self.threads.submit(client.request, "POST", path) for client in clients * 8]
        made = [addition.result().expect(201).json["id"] for addition in additions]
        deploys = [self.threads.submit(client.try_deploy, "probe", image=False, **self.probe) for client in clients]
        versions = [deploy.result().json["version"] for deploy in deploys if deploy.result().status != 409]
        self.assertEqual(sorted(versions), list(range(2, 2 + len(versions))))
        for client in clients:
            self.assertCountEqual([token["id"] for token in client.get(path)["tokens"]][1:], made)
            self.assertEqual(client.get("/v1/functions/probe")["version"], max(versions))

    def test_a_full_node_passes_calls_on(self) -> None:
        first, *others = self.new_tenant(concurrency=1, queue=0)
        for name, handler in (("probe", "Probe::act"), ("mirror", "Probe::mirror")):
            first.deploy(name, handler=handler, isolation="reuse", **self.probe)  # No better image takes the place.
        for client in others:
            client.get("/v1/functions")
        gate = self.new_gate()
        self.addCleanup(gate.touch)
        blocked = [self.block(first, "probe", gate)]

        def passed(path: str, body: bytes) -> Any:
            """An offer that is not answered in time leaves the call here, where it is refused."""
            reply = until(lambda: (reply := first.request("POST", path, body)).status != 429 and [reply] or [])[0]
            self.assertIn(reply.headers["X-Served-By"], [name_of(node) for node in self.nodes[1:]])
            return reply

        payload = os.urandom(6 * MIB)
        self.assertEqual(passed("/v1/functions/mirror/invoke", payload).expect(200).body, payload)
        report = passed("/v1/functions/probe/invoke", b"throw up").expect(502).json
        self.assertEqual(report["exception"], {"class": "java.lang.IllegalArgumentException", "message": "up"})
        error = passed("/2015-03-31/functions/probe/invocations", b'"throw up"').expect(200).json
        self.assertEqual((error["errorType"], error["errorMessage"]), ("java.lang.IllegalArgumentException", "up"))
        self.assertIn("Probe.act", error["stackTrace"][0])
        self.assertEqual(first.metric("cordon_calls_passed_total"), 3)

        blocked += [self.block(client, "probe", gate) for client in others]
        self.assert_error(first.invoke("probe", "echo"), 429, "queue is full")
        gate.touch()
        self.assertEqual([call.result().status for call in blocked], [200] * 3)

    def test_a_memory_budget_holds_across_the_nodes(self) -> None:
        clients = self.new_tenant(memory="180m")  # For two workers.
        for client in clients:
            client.call("probe", "echo")
        gate = self.new_gate()
        self.addCleanup(gate.touch)
        calls = [self.threads.submit(client.invoke, "probe", f"await {gate}") for client in clients * 2]

        def total(metric: str) -> float:
            return sum(client.metric(metric) for client in clients)

        def busy() -> int:
            return sum(len(client.workers(state="busy")) for client in clients)

        until(lambda: busy() >= 2 and total("cordon_queued") + total("cordon_in_progress") == 6)
        until(lambda: total("cordon_queued") == 4)
        for _ in range(30):  # Those that wait keep asking meanwhile.
            self.nats.stream("KV_cordon-shares")
            self.assertEqual(busy(), 2)
        self.assertLessEqual(total("cordon_memory_bytes"), 180 * MIB)
        gate.touch()
        self.assertEqual([call.result().status for call in calls], [200] * 6)

    def test_dead_letters_are_the_cluster_s(self) -> None:
        first, second, third = clients = self.new_tenant()
        file = self.new_gate()
        request = first.send_event("probe", f"read {file}").expect(202).headers["X-Request-Id"]
        (letter,) = until(second.dead_letters)
        self.assertEqual((letter["request_id"], letter["attempts"]), (request, 3))
        file.touch()
        third.cordon("event", "retry", str(letter["id"]))
        until(lambda: sum(client.metric("cordon_calls_total") for client in clients) == 4)
        until(lambda: not self.admins[0].get(f"/v1/export/events?tenant={self.name}")["events"])
        self.assertEqual(first.dead_letters(), [])

    def test_a_single_node_moves_in(self) -> None:
        single = Service("--event-attempts", "1")
        self.addCleanup(single.close)
        client = single.start().tenant("moved")
        client.deploy("probe", image=False)
        client.send_event("probe", "throw it").expect(202)
        until(client.dead_letters)
        self.admins[1].cordon("import", stdin=single.admin.cordon("export"))
        for node in self.nodes:
            self.assertEqual(Client(node, client.token).call("probe", "echo here"), "here")
        self.assertEqual(len(Client(self.nodes[2], client.token).dead_letters()), 1)

        single.stop()
        single.options += ["--nats", self.nats.urls]
        self.assertEqual(single.launch().wait(PATIENCE), 125)
        self.assertIn("holds a service of one node", single.log())
