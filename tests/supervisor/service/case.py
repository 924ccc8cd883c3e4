"""What the test cases share."""

import unittest
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import Client, Reply, Service, until


class Case(unittest.TestCase):
    """Each test has a new service, which `serve` starts."""

    def prepare(self, *options: str | Path) -> Service:
        self.service = Service(*options)
        self.threads = ThreadPoolExecutor(32)
        self.addCleanup(self.threads.shutdown)
        self.addCleanup(self.service.close)
        self.reading: dict[str, Any] = {"files": {"read": [str(self.service.shared)]}}
        return self.service

    def serve(self, *options: str | Path) -> Client:
        return self.prepare(*options).start().admin

    def new_gate(self) -> Path:
        """A guest with the policy `self.reading` can await it."""
        return self.service.shared / uuid.uuid4().hex

    def block(self, client: Client, function: str, gate: Path) -> Future[Reply]:
        """Returns once the call is in progress. It lasts until the gate exists."""
        busy = len(client.workers(state="busy"))
        call = self.threads.submit(client.invoke, function, f"await {gate}")
        until(lambda: len(client.workers(state="busy")) > busy or call.done())
        return call

    def assert_error(self, reply: Reply, status: int, text: str) -> None:
        self.assertIn(text, reply.expect(status).json["error"])
        self.assertEqual(reply.json["request_id"], reply.headers["X-Request-Id"])
