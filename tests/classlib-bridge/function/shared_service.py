"""One service for all the tests of a class, and the guests of this folder."""

import unittest
from pathlib import Path
from typing import Any

from harness import Client, Reply, Service, compile_jar

HERE = Path(__file__).parent
MODES: list[dict[str, Any]] = [{"isolation": "reset"}, {"isolation": "process"}, {"isolation": "reset", "image": False}]
CONTEXT = Path(__file__).parents[2] / "supervisor/service/guests/com"


def guests() -> Path:
    return compile_jar("function-guests", [*(HERE / "guests").rglob("*.java"), *CONTEXT.rglob("*.java")])


class SharedService(unittest.TestCase):
    service: Service
    client: Client
    jar: str
    grants: dict[str, Any]

    @classmethod
    def setUpClass(cls) -> None:
        cls.service = Service()
        cls.addClassCleanup(cls.service.close)
        own_address = f"127.0.0.1:{cls.service.start().port}"  # Guests open sockets, and connect none.
        cls.grants = {"files": {"read": [str(cls.service.shared)]}, "network": {"connect": [own_address]}}
        cls.client = cls.service.tenant("test", policy={**cls.grants, "limits": {"cpus": 2}})
        cls.jar = cls.client.upload(guests().read_bytes())

    def try_deploy(self, handler: str, **settings: Any) -> Reply:
        return self.client.try_deploy("it", class_path=[self.jar], handler=handler, **settings)

    def deploy(self, handler: str, **settings: Any) -> None:
        self.try_deploy(handler, **settings).expect(200)

    def call(self, line: str = "") -> str:
        return self.client.call("it", line)

    def refusals(self) -> float:
        return self.client.metric("cordon_resets_refused_total")
