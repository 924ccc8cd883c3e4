"""What the test cases share."""

import base64
import subprocess
import unittest
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import PATIENCE, Client, Reply, Service, guests, until


def encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()


def run_probe(client: Client, *inputs: str, **settings: Any) -> Any:
    body = {"files_base64": {"guests.jar": encoded(guests().read_bytes())}, "main": "Probe", "inputs": inputs}
    return client.request("POST", "/v1/runs", body | settings).expect(200).json["runs"]


def make_certificate(folder: Path, name: str, address: str) -> None:
    """NAME.pem, which signs itself, and NAME.key."""
    words = f"req -x509 -newkey ed25519 -nodes -subj /CN={name} -addext subjectAltName=IP:{address}".split()
    words += ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
    subprocess.run(["openssl", *words], cwd=folder, check=True, capture_output=True)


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

    def assert_refuses_to_start(self, message: str, *options: str | Path) -> None:
        """The options are added for this start alone."""
        before = list(self.service.options)
        self.service.options += options
        self.assertEqual(self.service.launch().wait(PATIENCE), 125)
        self.assertIn(message, self.service.log())
        self.service.options = before
