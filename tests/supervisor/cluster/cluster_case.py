"""What the tests of a cluster share."""

import contextlib
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from case import Case
from harness import Client, Reply, Service, guests, until
from rig import Nats, start_nodes


def persist(ask: Callable[[], Reply]) -> Reply:
    """Asks again for as long as the cluster has no leader."""
    return until(lambda: (reply := ask()).status != 503 and [reply] or [])[0]


class ClusterCase(Case):
    """The tests of a class share three NATS servers and three nodes, and each has a tenant of its own."""

    nats: Nats
    nodes: list[Service]
    cleanup: contextlib.ExitStack

    @classmethod
    def options(cls) -> list[list[str]]:
        raise NotImplementedError

    @classmethod
    def setUpClass(cls) -> None:
        cls.cleanup = contextlib.ExitStack()
        cls.addClassCleanup(cls.cleanup.close)
        cls.nats = Nats(3)
        cls.cleanup.callback(cls.nats.close)
        cls.nodes = start_nodes(cls.cleanup, *cls.options())

    def setUp(self) -> None:
        self.service = self.nodes[0]
        self.threads = ThreadPoolExecutor(32)
        self.addCleanup(self.threads.shutdown)
        self.sharing: dict[str, Any] = {"files": {"write": [str(self.service.shared)]}}
        self.admins = self.everywhere(self.service.admin.token)

    def everywhere(self, token: str) -> list[Client]:
        return [Client(node, token) for node in self.nodes]

    def new_tenant(self, **settings: Any) -> list[Client]:
        """Its client on each node. It has the function `probe`, which may write to the shared folder."""

        def add() -> Reply:
            self.name = "t" + uuid.uuid4().hex[:8]
            record = {"name": self.name, "policy": self.sharing, **settings}
            return self.admins[0].request("POST", "/v1/tenants", record)

        clients = self.everywhere(persist(add).expect(201).json["token"])
        jar = persist(lambda: clients[0].request("POST", "/v1/files", guests().read_bytes())).expect(201).json["sha256"]
        self.probe = {"class_path": [jar], "policy": {**self.sharing, "limits": {"memory": "64m"}}}
        persist(lambda: clients[0].try_deploy("probe", **self.probe)).expect(200)
        until(lambda: all(client.request("GET", "/v1/functions/probe").status == 200 for client in clients))
        return clients
