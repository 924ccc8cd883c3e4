"""Starts a service of its own on loopback, and talks to it. For the tests, the soak and the benchmark."""

import contextlib
import fcntl
import hashlib
import http.client
import json
import os
import shutil
import signal
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("CORDON_BUILD", ROOT / "build")).resolve()
JDK = Path(os.environ.get("CORDON_JDK") or subprocess.check_output([ROOT / "scripts/find-jdk"], text=True).strip())
EXAMPLES = ROOT / "examples/service"
JACKSON = [f"/usr/share/java/jackson-{part}.jar" for part in ("core", "annotations", "databind")]
PATIENCE = 120  # Seconds. It only ends a wait for something that will never come.
MIB = 1 << 20

Result = TypeVar("Result")


def until(condition: Callable[[], Result]) -> Result:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.01)
    return result


def compile_jar(name: str, sources: Sequence[Path]) -> Path:
    """The classes are beside the jar, in a folder of the same name. Both are kept until a source changes."""
    classes = BUILD / "service" / name
    jar = classes.with_suffix(".jar")
    jar.parent.mkdir(exist_ok=True)
    with open(classes.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Several suites start at once, and want the same jar.
        if not jar.exists() or any(source.stat().st_mtime > jar.stat().st_mtime for source in sources):
            shutil.rmtree(classes, ignore_errors=True)
            options = "-J-XX:TieredStopAtLevel=1 -Xlint:all,-path -Werror -proc:none".split()
            subprocess.run([JDK / "bin/javac", *options, "-cp", ":".join(JACKSON), "-d", classes, *sources], check=True)
            os.rename(shutil.make_archive(str(classes), "zip", classes), jar)
    return jar


def guests() -> Path:
    return compile_jar("guests", [*(Path(__file__).parent / "guests").rglob("*.java"), *EXAMPLES.glob("*.java")])


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    def expect(self, status: int) -> "Reply":
        assert self.status == status, f"expected {status}, got {self.status}: {self.body[:2000]!r}"
        return self


@dataclass
class Client:
    service: "Service"
    token: str

    def request(
        self, method: str, path: str, body: Any = b"", connection: http.client.HTTPConnection | None = None
    ) -> Reply:
        link = connection or self.service.connect()
        try:
            link.request(
                method,
                path,
                body if isinstance(body, bytes) else json.dumps(body).encode(),
                {"Authorization": f"Bearer {self.token}"} if self.token else {},
            )
            response = link.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            if not connection:
                link.close()

    def get(self, path: str) -> Any:
        return self.request("GET", path).expect(200).json

    def upload(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        assert self.request("POST", "/v1/files", content).expect(201).json == {"sha256": digest}
        return digest

    def try_deploy(self, name: str, **settings: Any) -> Reply:
        if "class_path" not in settings:
            settings["class_path"] = [self.upload(guests().read_bytes())]
        return self.request("PUT", f"/v1/functions/{name}", {"handler": "Probe::act", **settings})

    def deploy(self, name: str, **settings: Any) -> Any:
        return self.try_deploy(name, **settings).expect(200).json

    def invoke(self, name: str, line: str) -> Reply:
        return self.request("POST", f"/v1/functions/{name}/invoke", line.encode())

    def call(self, name: str, line: str) -> str:
        return self.invoke(name, line).expect(200).body.decode()

    def send_event(self, name: str, line: str) -> Reply:
        return self.request("POST", f"/v1/functions/{name}/events", line.encode())

    def dead_letters(self) -> list[Any]:
        return list(self.get("/v1/dead-letters")["events"])

    def workers(self, **wanted: str) -> list[Any]:
        return [worker for worker in self.get("/v1/workers")["workers"] if wanted.items() <= worker.items()]

    def metric(self, name: str) -> float:
        """The sum of its series."""
        lines = self.request("GET", "/metrics").expect(200).body.decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith((name + "{", name + " ")))

    def environment(self) -> dict[str, str]:
        assert self.service.url, "the service has not started, and a client would ask the default address"
        return {
            "PATH": os.environ["PATH"],
            "CORDON_JDK": str(JDK),
            "CORDON_URL": self.service.url,
            "CORDON_TOKEN": self.token,
        }

    def command(self, *words: str | Path, stdin: str = "", **variables: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [BUILD / "cordon", *words],
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
            env=self.environment() | variables,
            cwd=self.service.folder,
            timeout=PATIENCE,
        )

    def cordon(self, *words: str | Path, stdin: str = "", **variables: str) -> str:
        done = self.command(*words, stdin=stdin, **variables)
        assert done.returncode == 0, f"cordon {words} exited with {done.returncode}: {done.stderr}"
        return done.stdout


class Service:
    """It is not running before start()."""

    def __init__(self, *options: str | Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="cordon-service-"))
        self.state = self.folder / "state"
        self.temporary = self.folder / "tmp"
        self.shared = self.folder / "shared"  # For guests, which may run as another user.
        for folder in (self.folder, self.temporary, self.shared):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755 if folder == self.folder else 0o1777)
        self.options: list[str | Path] = ["--listen", "127.0.0.1:0", "--state", self.state, *options]
        self.variables = {"CORDON_JDK": str(JDK), "TMPDIR": str(self.temporary), "HOME": str(self.folder)}
        self.program = BUILD / "cordon"
        self.tls: ssl.SSLContext | None = None
        self.process: subprocess.Popen[bytes] | None = None
        self.url = ""
        self.port = 0

    def launch(self) -> "subprocess.Popen[bytes]":
        with open(self.folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                [self.program, "serve", *self.options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.variables,
            )
        return self.process

    def start(self) -> "Service":
        process = self.launch()
        until(lambda: '"listening"' in self.log() or process.poll() is not None)
        assert process.poll() is None, self.log()
        self.url = self.events("listening")[0]["url"].replace("0.0.0.0", "127.0.0.1")
        self.port = int(self.url.rsplit(":", 1)[1])
        return self

    @property
    def pid(self) -> int:
        assert self.process
        return self.process.pid

    @property
    def admin(self) -> Client:
        return Client(self, (self.state / "admin.token").read_text().strip())

    def tenant(self, name: str, **settings: Any) -> Client:
        return Client(
            self, self.admin.request("POST", "/v1/tenants", {"name": name, **settings}).expect(201).json["token"]
        )

    def connect(self) -> http.client.HTTPConnection:
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def events(self, name: str) -> list[Any]:
        """Fails unless every line of the log is JSON."""
        return [line for line in map(json.loads, self.log().split("\n")[:-1]) if line["event"] == name]

    def kill_worker(self, pid: int) -> bool:
        """The id may have passed to a stranger since it was listed, so it is pinned before its parent is checked."""
        try:
            pinned = os.pidfd_open(pid)
        except ProcessLookupError:
            return False
        try:
            is_ours = process_status(pid)["PPid"] == str(self.pid)
            if is_ours:
                signal.pidfd_send_signal(pinned, signal.SIGKILL)
            return is_ours
        except (ProcessLookupError, FileNotFoundError):
            return False
        finally:
            os.close(pinned)

    def stop(self, number: int = signal.SIGTERM) -> int:
        assert self.process
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)

    def close(self) -> None:
        """Fails if a service that was left running has died, does not stop cleanly, or leaves scratch behind."""
        try:
            if self.process and self.process.returncode is None:
                assert self.stop() == 0, self.log()[-4000:]
                assert not list(self.temporary.iterdir())
        finally:
            if self.process:
                self.stop(signal.SIGKILL)
            shutil.rmtree(self.folder)


def process_status(pid: int, file: str = "status") -> dict[str, str]:
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}


def children_of(pid: int) -> list[int]:
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if process_status(int(entry.name))["PPid"] == str(pid):
                found.append(int(entry.name))
    return found
