"""Seeded random changes, all at once and under tight quotas."""

import random

from case import Case, encoded
from harness import Client, guests, until

CLIENTS = 6
STEPS = 50


class Churn(Case):
    def step(self, chance: random.Random, tenants: dict[str, Client]) -> None:
        admin = self.service.admin
        name = chance.choice("st")
        tenant, function = tenants[name], f"/v1/functions/{chance.choice('fg')}"
        action = chance.choice(["call"] * 10 + ["deploy"] * 4 + ["fail", "run", "change", "limit", "kill", "remove"])
        if action == "call":
            text = str(chance.random()).encode()
            reply = tenant.request("POST", function + "/invoke", b"echo " + text)
            self.assertTrue(reply.status != 200 or reply.body == text, reply.body)
        elif action == "deploy":
            reply = tenant.request("POST", "/v1/files", guests().read_bytes())
            if reply.status == 201:
                settings = {
                    "handler": "Probe::act",
                    "class_path": [reply.json["sha256"]],
                    "image": chance.random() < 0.5,
                }
                reply = tenant.request(
                    "PUT", function, settings | {"isolation": chance.choice(["reset", "process", "reuse"])}
                )
        elif action == "fail":
            reply = tenant.request("POST", function + "/invoke", chance.choice([b"exit 1", b"throw it"]))
        elif action == "run":
            files = {"guests.jar": encoded(guests().read_bytes())}
            reply = tenant.request(
                "POST", "/v1/runs", {"files_base64": files, "main": "Probe", "inputs": ["count"] * 3}
            )
        elif action == "change":
            method, suffix = chance.choice([("DELETE", ""), ("POST", "/rollback"), ("POST", "/dump")])
            reply = tenant.request(method, function + suffix)
        elif action == "limit":
            quotas = {
                "memory": chance.choice(["64m", "128m", "1g"]),
                "concurrency": chance.randint(1, 4),
                "queue": chance.randint(0, 4),
                "storage": chance.choice(["1m", "1g"]),
            }
            reply = admin.request("PATCH", f"/v1/tenants/{name}", quotas)
        elif action == "kill":
            for worker in admin.workers()[:: chance.randint(1, 3)]:
                self.service.kill_worker(worker["pid"])
            return
        else:
            admin.request("DELETE", f"/v1/tenants/{name}")
            reply = admin.request("POST", "/v1/tenants", {"name": name})
            if reply.status == 201:
                tenants[name] = Client(self.service, reply.json["token"])
        self.assertNotIn(b"violation", reply.body[:100])
        if reply.status == 500:
            self.assertRegex(reply.body, b"the tenant was removed|the tenant's ceiling was lowered")

    def test_every_request_is_answered_and_every_count_returns_to_zero(self) -> None:
        admin = self.serve("--workers", "4", "--queue-time", "none")
        tenants = {name: self.service.tenant(name) for name in "st"}
        for tenant in tenants.values():
            tenant.deploy("f")

        def churn(seed: int) -> None:
            chance = random.Random(seed)
            for _ in range(STEPS):
                self.step(chance, tenants)

        list(self.threads.map(churn, range(CLIENTS)))
        until(lambda: not [self.service.kill_worker(worker["pid"]) for worker in admin.workers()])
        for name in ("cordon_in_progress", "cordon_queued", "cordon_memory_bytes"):
            self.assertEqual(admin.metric(name), 0, name)
