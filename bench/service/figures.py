"""A Jackson function under Cordon and under HotSpot: first reply, calls a second, and memory."""

import argparse
import contextlib
import os
import re
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import EXAMPLES, JACKSON, JDK, MIB, Client, Service, children_of, compile_jar, process_status, until

HERE = Path(__file__).parent
ORDER = EXAMPLES / "order.json"
CORES = len(os.sched_getaffinity(0))
CONNECTIONS = 32
FIRST_REPLIES = 15
WARM_FUNCTIONS = 20
CALLS_TO_WARM = 200


def load(url: str, token: str, seconds: int) -> float:
    """Calls a second."""
    printed = subprocess.check_output(
        [
            "wrk",
            "--threads",
            "1",
            "--connections",
            str(CONNECTIONS),
            "--duration",
            str(seconds),
            "--timeout",
            "30",
            "--script",
            str(HERE / "post.lua"),
            "--header",
            f"Authorization: Bearer {token}",
            url,
            "--",
            str(ORDER),
        ],
        text=True,
    )
    rate = re.search(r"Requests/sec: +(\S+)", printed)
    if not rate or "Non-2xx" in printed or "Socket errors" in printed:
        sys.exit(f"calls to {url} failed:\n{printed}")
    return float(rate[1])


def warm_load(url: str, token: str, seconds: int) -> float:
    load(url, token, 4 * seconds)
    return statistics.median(load(url, token, seconds) for _ in range(3))


def memory_of(pid: int, *fields: str) -> int:
    totals = process_status(pid, "smaps_rollup")
    return sum(int(totals[field].split()[0]) << 10 for field in fields)


class HotSpot:
    def __init__(self, jar: Path) -> None:
        self.java = [str(JDK / "bin/java"), "-Xmx256m", "-cp", ":".join([str(jar), *JACKSON])]
        self.cached = [f"-XX:AOTCache={jar.with_suffix('.aot')}", "-XX:AOTMode=on"]
        subprocess.run(
            [*self.java, f"-XX:AOTCacheOutput={jar.with_suffix('.aot')}", "Once"],
            input=ORDER.read_bytes(),
            capture_output=True,
            check=True,
        )
        self.reply = subprocess.check_output([*self.java, "Once"], input=ORDER.read_bytes()).strip()

    def time_to_reply(self, options: list[str]) -> float:
        with ORDER.open() as order:
            started = time.perf_counter()
            with subprocess.Popen([*self.java, *options, "Once"], stdin=order, stdout=subprocess.PIPE) as process:
                assert process.stdout and process.stdout.readline().strip() == self.reply
                return time.perf_counter() - started

    def processes_a_second(self, options: list[str]) -> float:
        count = 10 * CORES
        started = time.perf_counter()
        with ThreadPoolExecutor(CORES) as threads:
            list(threads.map(self.time_to_reply, [options] * count))
        return count / (time.perf_counter() - started)

    def serve(self, threads: int, seconds: int) -> tuple[float, int]:
        """Calls a second, and its private memory afterwards."""
        with subprocess.Popen(
            [*self.java, "-Dsun.net.httpserver.nodelay=true", "Server", str(threads)], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                url = f"http://127.0.0.1:{int(server.stdout.readline())}/"
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    url, ORDER.read_bytes()
                ) as reply:
                    assert reply.read() == self.reply
                return warm_load(url, "none", seconds), memory_of(server.pid, "Private_Clean", "Private_Dirty")
            finally:
                server.kill()


class Cordon:
    def __init__(self, jar: Path, reply: bytes) -> None:
        self.class_path = ":".join([str(jar), *JACKSON])
        self.reply = reply

    @contextlib.contextmanager
    def service(self, *options: str) -> Iterator[Client]:
        with contextlib.closing(Service(*options)) as service:
            yield service.start().admin

    def deploy(self, client: Client, name: str, *options: str | Path) -> None:
        client.cordon("deploy", name, "-cp", self.class_path, "--handler", "Quote::price", *options)

    def call(self, client: Client, name: str) -> float:
        order = ORDER.read_bytes()
        started = time.perf_counter()
        assert client.request("POST", f"/v1/functions/{name}/invoke", order).expect(200).body == self.reply
        return time.perf_counter() - started

    def first_reply(self) -> float:
        with self.service("--idle-time", "0") as client:
            self.deploy(client, "quote", "--warmup", ORDER)
            times = []
            for _ in range(FIRST_REPLIES):
                until(lambda: not client.workers())
                times.append(self.call(client, "quote"))
            return statistics.median(times)

    def calls_a_second(self, seconds: int, *options: str | Path) -> float:
        with self.service() as client:
            self.deploy(client, "quote", *options)
            rate = warm_load(f"{client.service.url}/v1/functions/quote/invoke", client.token, seconds)
            self.call(client, "quote")
            return rate

    def memory(self) -> float:
        """Of the service, its workers and their brokers together, for each function."""
        with self.service() as admin:
            tenants = [admin.service.tenant(f"t{number}") for number in range(WARM_FUNCTIONS)]
            for tenant in tenants:
                self.deploy(tenant, "quote", "--warmup", ORDER)
            started = 0.0
            # A better image brings new workers, which hold less than they will once they have served.
            while started != (started := admin.metric("cordon_workers_started_total")):
                for tenant in tenants * CALLS_TO_WARM:
                    self.call(tenant, "quote")
                until(lambda: len(admin.workers()) == len(admin.workers(state="idle")))
            pid = admin.service.pid
            return sum(memory_of(process, "Pss") for process in (pid, *children_of(pid))) / WARM_FUNCTIONS


def show(label: str, cordon: float, hotspot: float, less_is_better: bool = False) -> None:
    ratio = hotspot / cordon if less_is_better else cordon / hotspot
    print(f"| {label} | {cordon:,.1f} | {hotspot:,.1f} | {ratio:.2f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=4, help="of each load; the median of three counts")
    seconds = parser.parse_args().seconds
    jar = compile_jar("figures", [EXAMPLES / "Quote.java", *HERE.glob("*.java")])
    hotspot = HotSpot(jar)
    cordon = Cordon(jar, hotspot.reply)

    print("| Service | Cordon | HotSpot | Better by |\n|---|---:|---:|---:|")
    show(
        "First reply with no worker alive, ms; HotSpot with an AOT cache",
        1000 * cordon.first_reply(),
        1000 * statistics.median(hotspot.time_to_reply(hotspot.cached) for _ in range(FIRST_REPLIES)),
        True,
    )
    rate = cordon.calls_a_second(seconds, "--isolation", "process", "--warmup", ORDER)
    show("Calls a second under `process`; a HotSpot process a call", rate, hotspot.processes_a_second([]))
    show("The same; HotSpot with an AOT cache", rate, hotspot.processes_a_second(hotspot.cached))
    rate, private = max(hotspot.serve(threads, seconds) for threads in (0, CORES))
    show("Calls a second under `reset`; one warm HotSpot", cordon.calls_a_second(seconds, "--warmup", ORDER), rate)
    show("The same, deployed without `--warmup`", cordon.calls_a_second(seconds), rate)
    show(
        "Memory for each warm function, MiB; that HotSpot's private memory", cordon.memory() / MIB, private / MIB, True
    )


if __name__ == "__main__":
    main()
