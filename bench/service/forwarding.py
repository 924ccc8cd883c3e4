"""What a cluster adds to a call, and what passing the call on to another node adds to that."""

import argparse
import contextlib
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from harness import Client, Service, until
from rig import Nats, start_nodes

PAYLOAD = b"." * 500


def measure(label: str, client: Client, count: int, is_passed: bool) -> float:
    """The median, in microseconds."""
    times: list[float] = []
    with contextlib.closing(client.service.connect()) as link:
        while len(times) < count + count // 5:
            begun = time.perf_counter()
            reply = client.request("POST", "/v1/functions/mirror/invoke", PAYLOAD, link)
            taken = time.perf_counter() - begun
            assert reply.status == 429 or reply.expect(200).body == PAYLOAD
            # While a better image is made, that takes the node's only place.
            if reply.status == 200 and ("X-Served-By" in reply.headers) == is_passed:
                times.append(taken * 1e6)
    cuts = statistics.quantiles(times[-count:], n=100)
    print(f"{label:<32}{cuts[49]:>10.0f} µs{cuts[98]:>10.0f} µs")
    return cuts[49]


def tenant_of(service: Service) -> Client:
    policy = {"files": {"read": [str(service.shared)]}, "limits": {"wall_time": "10m"}}
    client = service.tenant("bench", policy=policy, queue=0)
    client.deploy("mirror", handler="Probe::mirror")
    client.deploy("probe", policy=policy)
    return client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=5000)
    count = parser.parse_args().calls
    print(f"{'A call of 500 bytes':<32}{'median':>13}{'99%':>13}")
    with contextlib.closing(Service()) as single:
        measure("One node", tenant_of(single.start()), count, False)
    with contextlib.ExitStack() as cleanup:
        nats = cleanup.enter_context(contextlib.closing(Nats(3)))
        urls = [server.url for server in nats.servers]
        near, _ = start_nodes(cleanup, ["--nats", urls[0], "--concurrency", "1"], ["--nats", urls[1]])
        client = tenant_of(near)
        local = measure("In a cluster", client, count, False)
        gate = near.shared / "gate"
        cleanup.enter_context(ThreadPoolExecutor()).submit(client.invoke, "probe", f"await {gate}")
        cleanup.callback(gate.touch)
        until(lambda: client.workers(state="busy"))
        passed = measure("Passed on", client, count, True)
        print(f"{'Passing on adds':<32}{passed - local:>10.0f} µs")


if __name__ == "__main__":
    main()
