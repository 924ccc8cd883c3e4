"""Calls many functions of many tenants while workers are killed at random.

It fails unless every call gets one answer, which is its own or a report of the kill, and the service's memory and
descriptors stay flat.
"""

import argparse
import collections
import contextlib
import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import MIB, Client, Service, process_status, until

CALLERS = 8
ROUNDS = 10
CALLS_FOR_EACH_KILL = 500
ISOLATIONS = ["reset"] * 44 + ["reuse"] * 5 + ["process"]
IMAGED = 0.9
MOST_GROWTH = 1.1  # Over the second half. The logs of the functions fill during the first.


def kill_a_worker(admin: Client, chance: random.Random) -> bool:
    """Half of the time it is one that is not idle, if there is one."""
    workers = admin.workers()
    active = [worker for worker in workers if worker["state"] != "idle"]
    victims = active if active and chance.random() < 0.5 else workers
    return bool(victims) and admin.service.kill_worker(chance.choice(victims)["pid"])


def call(admin: Client, functions: list[tuple[Client, str]], count: int, seed: int) -> collections.Counter[str]:
    """On one connection, where an answer too many would be taken for the next call's."""
    chance = random.Random(seed)
    results: collections.Counter[str] = collections.Counter()
    with contextlib.closing(admin.service.connect()) as connection:
        for number in range(count):
            if chance.randrange(CALLS_FOR_EACH_KILL) == 0:
                results["kills"] += kill_a_worker(admin, chance)
            client, name = chance.choice(functions)
            text = f"{seed}.{number}".encode()
            reply = client.request("POST", f"/v1/functions/{name}/invoke", b"echo " + text, connection)
            if reply.status == 200 and reply.body == text:
                results["answered"] += 1
            elif reply.status == 502 and "killed by signal 9" in reply.json["message"]:
                results["killed"] += 1
            else:
                results["wrong"] += 1
                print(f"{name}: {reply.status} {reply.body[:300]!r}", file=sys.stderr)
    return results


def measure(admin: Client) -> tuple[int, int]:
    """The service's own memory and descriptors, once all workers have been killed."""
    until(lambda: not [admin.service.kill_worker(worker["pid"]) for worker in admin.workers()])
    time.sleep(1)  # Scratch folders are closed as they are removed.
    pid = admin.service.pid
    return int(process_status(pid)["RssAnon"].split()[0]) << 10, len(os.listdir(f"/proc/{pid}/fd"))


def deploy_all(service: Service, tenants: int, functions: int) -> list[tuple[Client, str]]:
    clients = [service.tenant(f"t{number}") for number in range(tenants)]
    deployed = [(clients[number % tenants], f"f{number}") for number in range(functions)]
    chance = random.Random(0)
    for client, name in deployed:
        isolation = chance.choice(ISOLATIONS)
        image = isolation == "process" or chance.random() < IMAGED
        client.deploy(name, isolation=isolation, image=image, policy={"limits": {"memory": "64m"}})
    return deployed


def soak(service: Service, settings: argparse.Namespace) -> bool:
    admin = service.admin
    functions = deploy_all(service, settings.tenants, settings.functions)
    results: collections.Counter[str] = collections.Counter()
    samples = []
    print(
        "| Calls | Kills | Calls that a kill hit | Wrong | Memory, MiB | Descriptors |\n|---:|---:|---:|---:|---:|---:|"
    )
    for first_seed in range(0, ROUNDS * CALLERS, CALLERS):
        count = settings.calls // ROUNDS // CALLERS
        with ThreadPoolExecutor(CALLERS) as threads:
            callers = [threads.submit(call, admin, functions, count, first_seed + number) for number in range(CALLERS)]
            results = sum((caller.result() for caller in callers), results)
        memory, descriptors = measure(admin)
        samples.append((memory, descriptors))
        calls = results["answered"] + results["killed"] + results["wrong"]
        print(
            f"| {calls:,} | {results['kills']:,} | {results['killed']:,} | {results['wrong']} | {memory / MIB:.1f} "
            f"| {descriptors:,} |",
            flush=True,
        )
    halfway, last = samples[ROUNDS // 2 - 1], samples[-1]
    return (
        not results["wrong"]
        and admin.metric("cordon_calls_total") == calls
        and last[0] <= halfway[0] * MOST_GROWTH
        and last[1] <= halfway[1]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenants", type=int, default=100)
    parser.add_argument("--functions", type=int, default=1000)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--workers", default="1000", help="too few for all overlapping calls, so that some are evicted")
    settings = parser.parse_args()
    with contextlib.closing(Service("--workers", settings.workers, "--idle-time", "none")) as service:
        if not soak(service.start(), settings):
            sys.exit("the soak failed")


if __name__ == "__main__":
    main()
