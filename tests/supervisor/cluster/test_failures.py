"""Nodes and NATS servers that die or are cut off, under load."""

import contextlib
import http.client
import signal
import threading
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from cluster_case import ClusterCase, persist
from harness import Client, Reply, until
from rig import Proxy


class Failures(ClusterCase):
    proxies: list[Proxy]

    @classmethod
    def options(cls) -> list[list[str]]:
        """The last node reaches NATS through proxies."""
        cls.proxies = [Proxy(server) for server in cls.nats.servers]
        for proxy in cls.proxies:
            cls.cleanup.callback(proxy.close)
        common = ["--node-time", "3s", "--queue-time", "2m", "--tenant-burst", "none", "--idle-time", "1s"]
        urls = ",".join(proxy.url for proxy in cls.proxies)
        return [["--nats", cls.nats.urls, *common]] * 2 + [["--nats", urls, "--nats-time", "3s", *common]]

    @contextlib.contextmanager
    def load(self, clients: list[Client]) -> Iterator[Callable[[], None]]:
        """Deploys, calls and asynchronous calls go to each node in the list, from which one may be taken. It yields
        a wait for more of each to succeed, and in the end checks that all which was acknowledged is there."""
        ending = threading.Event()
        functions: list[str] = []
        marks: list[Path] = []
        calls: list[str] = []

        def deploy(client: Client) -> None:
            name = "f" + uuid.uuid4().hex
            if accepted(client.try_deploy(name, image=False, **self.probe), 200):
                functions.append(name)

        def send(client: Client) -> None:
            mark = self.new_gate()
            if accepted(client.send_event("probe", f"write {mark}"), 202):
                marks.append(mark)

        def call(client: Client) -> None:
            word = uuid.uuid4().hex
            if accepted(reply := client.invoke("probe", f"echo {word}"), 200):
                self.assertEqual(reply.body.decode(), word)
                calls.append(word)

        def accepted(reply: Reply, status: int) -> bool:
            return reply.status != 503 and bool(reply.expect(status))

        def repeat(step: Callable[[Client], None], client: Client, pause: float) -> None:
            while not ending.wait(pause) and client in clients:
                try:
                    step(client)
                except (ConnectionError, http.client.HTTPException):
                    self.assertNotIn(client, clients)

        def counts() -> tuple[int, int, int]:
            return len(functions), len(marks), len(calls)

        def progress() -> None:
            before = counts()
            until(lambda: all(new > old + 2 for new, old in zip(counts(), before)) or broken())

        def broken() -> bool:
            return any(thread.done() and thread.exception() for thread in threads)

        steps = ((deploy, 0.5), (send, 0.1), (call, 0.1))
        threads = [self.threads.submit(repeat, step, client, pause) for step, pause in steps for client in clients]
        try:
            progress()
            yield progress
        finally:
            ending.set()
        for thread in threads:
            thread.result()
        until(lambda: all(mark.exists() for mark in marks))
        for client in self.everywhere(clients[0].token):
            until(lambda: set(functions) <= {entry["name"] for entry in client.get("/v1/functions")["functions"]})
            self.assertEqual(client.call(functions[-1], "echo there"), "there")

    def revoke(self, through: Client) -> str:
        """Makes a token that every node takes, and returns it once it is revoked."""
        path = f"/v1/tenants/{self.name}/tokens"
        token = persist(lambda: through.request("POST", path)).expect(201).json
        until(lambda: all(client.invoke("probe", "echo").status == 200 for client in self.everywhere(token["token"])))
        self.assertIn(persist(lambda: through.request("DELETE", f"{path}/{token['id']}")).status, (204, 404))
        return str(token["token"])

    def await_refusal(self, token: str) -> None:
        until(lambda: all(client.invoke("probe", "echo").status == 401 for client in self.everywhere(token)))

    def test_a_node_is_killed(self) -> None:
        clients = self.new_tenant(memory="100m")  # For one worker, so the dead node has the whole budget.
        gate = self.new_gate()
        self.addCleanup(gate.touch)
        persist(lambda: clients[0].send_event("probe", f"await {gate}")).expect(202)
        victim = until(lambda: [client for client in clients if client.workers(state="busy")])[0]
        victim.service.stop(signal.SIGKILL)
        survivors = [client for client in clients if client is not victim]
        until(lambda: any(client.workers(state="busy") for client in survivors))
        gate.touch()
        victim.service.start()

        clients = self.new_tenant()
        with self.load(clients) as progress:
            clients.pop(1).service.stop(signal.SIGKILL)
            try:
                progress()
            finally:
                self.nodes[1].start()

    def test_a_server_is_killed(self) -> None:
        clients = self.new_tenant()
        with self.load(clients) as progress:
            server = self.nats.leader_of("KV_cordon-records")
            server.kill()
            try:
                self.await_refusal(self.revoke(clients[0]))
                progress()
            finally:
                server.start()
            progress()

    def test_a_server_is_cut_off(self) -> None:
        clients = self.new_tenant()
        with self.load(clients) as progress:
            server = self.nats.leader_of("cordon-events")
            server.process.send_signal(signal.SIGSTOP)
            try:
                self.await_refusal(self.revoke(clients[0]))
                progress()
            finally:
                server.process.send_signal(signal.SIGCONT)
            progress()

    def test_a_node_that_is_cut_off_serves_what_it_has(self) -> None:
        first, _, alone = clients = self.new_tenant()
        path = f"/v1/tenants/{self.name}/tokens"
        token = persist(lambda: first.request("POST", path)).expect(201).json
        until(lambda: Client(alone.service, token["token"]).request("GET", "/v1/functions/probe").status == 200)
        with self.load(clients) as progress:
            for proxy in self.proxies:
                self.addCleanup(proxy.is_open.set)
                proxy.is_open.clear()
            until(lambda: self.admins[2].metric("cordon_cut_off"))
            persist(lambda: first.request("DELETE", f"{path}/{token['id']}"))
            self.assertEqual(alone.call("probe", "echo still"), "still")
            self.assert_error(alone.request("POST", path), 503, "was not made")
            alone.send_event("probe", "echo").expect(503)
            progress()
            for proxy in self.proxies:
                proxy.is_open.set()
            self.await_refusal(token["token"])
        self.assertTrue(alone.service.events("rejoined"))
