"""NATS servers and nodes of our own on loopback. For the tests and the benchmark."""

import contextlib
import json
import os
import random
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

from harness import Service, until


class Server:
    def __init__(self, folder: Path, host: str, port: int, settings: str) -> None:
        self.folder = folder
        self.address = (host, port)
        self.url = f"nats://{host}:{port}"
        folder.mkdir()
        (folder / "conf").write_text(
            f'server_name: {folder.name}\nlisten: "{host}:{port}"\njetstream {{store_dir: "{folder}"}}\n{settings}\n'
        )
        self.start()

    def start(self) -> None:
        program = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin")
        assert program, "nats-server is not installed"
        with open(self.folder / "log", "wb") as log:  # It ends with us, however we end.
            words = ["setpriv", "--pdeathsig", "KILL", program, "-c", str(self.folder / "conf")]
            self.process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=log)
        until(lambda: "Server is ready" in self.log() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def ask(self, subject: str, request: Any = None) -> Any:
        """The answer as JSON, or None if there is none within two seconds."""
        body = json.dumps(request) if request else ""
        with socket.create_connection(self.address, 2) as link, link.makefile("rb") as lines:
            inbox = f"_INBOX.{random.getrandbits(64)}"
            link.sendall(f"CONNECT {{}}\r\nSUB {inbox} 1\r\nPUB {subject} {inbox} {len(body)}\r\n{body}\r\n".encode())
            with contextlib.suppress(TimeoutError):
                for line in lines:
                    if line.startswith(b"MSG"):
                        return json.loads(lines.read(int(line.split()[-1])))
        return None


class Nats:
    """It has a loopback address to itself, so nothing else takes the port of a server that is down."""

    def __init__(self, count: int, settings: str = "", host: str = "") -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="cordon-nats-"))
        self.host = host or "127." + ".".join(str(random.randrange(1, 255)) for _ in range(3))
        with contextlib.ExitStack() as held:
            listeners = [held.enter_context(socket.create_server((self.host, 0))) for _ in range(2 * count)]
            ports = [listener.getsockname()[1] for listener in listeners]
        routes = json.dumps([f"nats://{self.host}:{port}" for port in ports[count:]])
        self.servers = []
        for index in range(count):
            cluster = f'cluster {{name: test, listen: "{self.host}:{ports[count + index]}", routes: {routes}, '
            more = cluster + "no_advertise: true}" if count > 1 else ""
            self.servers.append(Server(self.folder / f"n{index}", self.host, ports[index], f"{settings}\n{more}"))
        self.urls = ",".join(server.url for server in self.servers)
        if count > 1:
            until(lambda: any("metadata leader" in server.log() for server in self.servers))

    def stream(self, name: str, subjects: str = ">") -> Any:
        """Its information, with the counts of these subjects, once it has a leader."""

        def look() -> Any:
            running = [server for server in self.servers if server.process.poll() is None]
            answer = random.choice(running).ask(f"$JS.API.STREAM.INFO.{name}", {"subjects_filter": subjects}) or {}
            return "state" in answer and (len(self.servers) == 1 or "leader" in answer["cluster"]) and answer

        return until(look)

    def leader_of(self, stream: str) -> Server:
        """Once every replica is up to date, so that it can be spared."""
        for name in ("KV_cordon-records", "KV_cordon-shares", "cordon-files", "cordon-events"):
            until(lambda: all(replica["current"] for replica in self.stream(name)["cluster"]["replicas"]))
        return self.servers[int(self.stream(stream)["cluster"]["leader"].removeprefix("n"))]

    def close(self) -> None:
        for server in self.servers:
            server.kill()
        shutil.rmtree(self.folder)


class Proxy:
    """Passes bytes on to one server while it is open. Otherwise it leaves them unread, as a broken network does."""

    def __init__(self, server: Server) -> None:
        self.target = server.address
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self.listener.getsockname()[1]}"
        self.is_open = threading.Event()
        self.is_open.set()
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=(self.listener.accept()[0],), daemon=True).start()

    def serve(self, near: socket.socket) -> None:
        with near, contextlib.suppress(OSError), socket.create_connection(self.target) as far:
            back = threading.Thread(target=self.copy, args=(far, near), daemon=True)
            back.start()
            self.copy(near, far)
            back.join()

    def copy(self, source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(1 << 16)) and self.is_open.wait():
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.is_open.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def start_nodes(cleanup: contextlib.ExitStack, *options: list[str]) -> list[Service]:
    """One for each list, with one shared folder. The first is the first to join, so its admin token works on all."""
    nodes = [Service(*words) for words in options]
    for node in nodes:
        cleanup.callback(node.close)
        node.shared = nodes[0].shared
    for node in nodes:
        node.start()
    return nodes


def name_of(node: Service) -> str:
    return str(node.events("listening")[0]["node"])
