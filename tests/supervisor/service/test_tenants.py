"""Tokens, ceilings, quotas and fairness."""

import os
from concurrent.futures import FIRST_COMPLETED, wait

from case import Case, run_probe
from harness import MIB, Client, guests, until

SMALL = {"limits": {"memory": "32m"}}


class Tokens(Case):
    def test_only_the_health_check_needs_none(self) -> None:
        admin = self.serve()
        self.assertEqual(Client(self.service, "").get("/healthz"), {"status": "ok"})
        for token in ("", "wrong", admin.token[:-1]):
            for path in ("/metrics", "/v1/functions", "/languages", "/absent"):
                self.assert_error(Client(self.service, token).request("GET", path), 401, "token")
        self.assertEqual((self.service.state / "admin.token").stat().st_mode & 0o777, 0o600)

    def test_a_scope_opens_its_own_routes(self) -> None:
        self.serve()
        owner = self.service.tenant("t")
        routes = {
            "invoke": ("POST", "/v1/functions/f/invoke"),
            "run": ("POST", "/v1/runs"),
            "deploy": ("PUT", "/v1/functions/f"),
            "manage": ("POST", "/v1/tenants/t/tokens"),
            "admin": ("PATCH", "/v1/tenants/t"),
        }
        for scope in ("invoke", "run", "deploy", "all"):
            client = Client(self.service, owner.cordon("token", "add", "t", "--scope", scope).strip())
            opened = [name for name, route in routes.items() if client.request(*route).status != 403]
            self.assertEqual(opened, ["invoke", "run", "deploy", "manage"] if scope == "all" else [scope])

    def test_tokens_are_stored_hashed_and_can_be_rotated_and_revoked(self) -> None:
        admin = self.serve()
        printed = admin.cordon("tenant", "add", "t")
        self.assertRegex(printed, r"\A[0-9a-f]{64}\n\Z")
        first = Client(self.service, printed.strip())
        first_id = first.cordon("token", "list", "t").splitlines()[1].split()[0]
        second = Client(self.service, first.cordon("token", "rotate", "t", first_id).strip())
        self.service.stop()
        self.service.start()
        first.request("GET", "/v1/functions").expect(401)
        stored = b"".join(file.read_bytes() for file in self.service.state.iterdir() if file.is_file())
        self.assertNotIn(second.token.encode(), stored)
        admin.cordon("token", "revoke", "t", second.get("/v1/tenants/t/tokens")["tokens"][0]["id"])
        second.request("GET", "/v1/functions").expect(401)


class Tenants(Case):
    def test_a_tenant_sees_nothing_of_another(self) -> None:
        self.serve()
        first, second = self.service.tenant("first"), self.service.tenant("second")
        jars = first.deploy("f")["class_path"]
        for method, path in (
            ("POST", "/v1/functions/f/invoke"),
            ("GET", "/v1/functions/f/logs"),
            ("DELETE", "/v1/functions/f"),
            ("POST", "/v1/functions/f/dump"),
            ("GET", "/v1/tenants/first"),
            ("POST", "/v1/tenants/first/tokens"),
        ):
            second.request(method, path).expect(404)
        self.assert_error(second.try_deploy("f", class_path=jars), 400, "no file has the digest")
        self.assertEqual(second.workers(), [])
        self.assertNotIn(b"first", second.request("GET", "/metrics").body)

    def test_asking_for_more_than_the_ceiling_is_refused(self) -> None:
        self.serve()
        tenant = self.service.tenant("t", policy=SMALL)
        for policy in (
            {"limits": {"memory": "33m"}},
            {"limits": {"cpu_time": "none"}},
            self.reading,
            {"env": {"HOME": None}},
            {"network": {"connect": [f"127.0.0.1:{self.service.port}"]}},
        ):
            self.assert_error(tenant.try_deploy("f", policy=policy), 403, "ceiling")
            self.assert_error(
                tenant.request("POST", "/v1/runs", {"files": {"a": ""}, "policy": policy}), 403, "ceiling"
            )
        self.assertEqual(tenant.deploy("f")["policy"]["limits"]["memory"], "32m")
        large = self.service.tenant("large", policy={"limits": {"memory": "600m"}})
        for heap, memory in (("-Xmx400m", "564m"), ("-Xmx1g", "600m")):
            self.assertEqual(large.deploy("f", options=[heap], image=False)["policy"]["limits"]["memory"], memory)

    def test_no_grant_reaches_the_state_or_the_files_of_others(self) -> None:
        self.prepare("--user", "nobody")
        self.service.state.mkdir(0o755)
        (self.service.state / "note").write_text("private")
        admin = self.service.start().admin
        admin.deploy("f")
        everything = {"files": {"read": [str(self.service.folder)]}}
        paths = [self.service.state / "note", next(self.service.temporary.rglob("*.jar")), self.service.folder / "log"]
        runs = run_probe(
            self.service.tenant("t", policy=everything), *(f"read {path}" for path in paths), policy=everything
        )
        self.assertEqual([run["status"] for run in runs], ["exception", "exception", "ok"])

    def test_a_lowered_ceiling_takes_effect_on_running_functions(self) -> None:
        admin = self.serve()
        tenant = self.service.tenant("t", policy=self.reading)
        secret = self.service.shared / "secret"
        secret.write_text("text")
        tenant.deploy("f", isolation="reuse", policy=self.reading)
        self.assertEqual([tenant.call("f", line) for line in (f"read {secret}", f"hold {40 * MIB}")], ["text", "done"])
        call = self.block(tenant, "f", self.new_gate())
        admin.request("PATCH", "/v1/tenants/t", {"queue": 10, "memory": "2g"}).expect(200)
        self.assertEqual(len(tenant.workers(state="busy")), 1)
        admin.request("PATCH", "/v1/tenants/t", {"policy": SMALL}).expect(200)
        self.assertEqual(call.result().json["message"], "the tenant's ceiling was lowered")
        self.assertEqual(tenant.invoke("f", f"read {secret}").json["denied"][0]["target"], str(secret))
        self.assertEqual(tenant.invoke("f", f"hold {40 * MIB}").json["status"], "memory_limit")

    def test_at_the_budget_idle_workers_give_way(self) -> None:
        self.serve()
        tenant = self.service.tenant("t", memory="128m", queue=1)
        for name in "abc":
            tenant.deploy(name, isolation="reuse", policy={"limits": {"memory": "80m"}})
        for name in "abcabc":  # What two of them hold leaves no room for the limit of the third.
            self.assertEqual(tenant.call(name, f"hold {25 * MIB}"), "done")
            self.assertLessEqual(sum(worker["charged_bytes"] for worker in tenant.workers()), 128 * MIB)
        self.assertLess(len(tenant.workers()), 3)
        self.assertEqual(tenant.metric("cordon_refusals_total"), 0)

    def test_images_are_charged_and_a_limit_of_the_whole_budget_gives_way_to_them(self) -> None:
        self.serve()
        tenant = self.service.tenant("t", memory="64m", policy=self.reading)
        refused = tenant.try_deploy("f", policy={"env": {"INIT": f"hold {36 * MIB}"}})
        self.assert_error(refused, 422, "leaves too little of the tenant's 64m")
        tenant.deploy("f", policy=self.reading | {"env": {"INIT": f"hold {8 * MIB}"}})
        gate = self.new_gate()
        first = self.block(tenant, "f", gate)
        second = self.threads.submit(tenant.call, "f", "echo later")
        until(lambda: tenant.metric("cordon_queued") == 1)
        self.assertTrue(63 * MIB <= tenant.metric("cordon_memory_bytes") <= 64 * MIB)
        gate.touch()
        self.assertEqual((first.result().status, second.result()), (200, "later"))
        until(lambda: 8 * MIB < tenant.metric("cordon_memory_bytes") < 63 * MIB)

    def test_a_flood_gets_429_and_starves_nobody(self) -> None:
        self.serve()
        greedy = self.service.tenant("greedy", concurrency=2, queue=3, policy=self.reading)
        modest = self.service.tenant("modest")
        greedy.deploy("f", policy=self.reading)
        modest.deploy("f")
        gate = self.new_gate()
        calls = [self.threads.submit(greedy.invoke, "f", f"await {gate}") for _ in range(12)]
        until(lambda: sum(call.done() for call in calls) == 7)
        self.assertEqual(modest.call("f", "echo served"), "served")
        greedy.request("POST", "/submissions", {"language_id": 62, "source_code": "class Main {}"}).expect(429)
        gate.touch()
        replies = [(call.result().status, call.result().headers["Retry-After"]) for call in calls]
        self.assertEqual(sorted(replies), [(200, None)] * 5 + [(429, "1")] * 7)

    def test_a_free_place_goes_to_the_tenant_that_has_least(self) -> None:
        admin = self.serve("--concurrency", "2")
        greedy, modest = (self.service.tenant(name, policy=self.reading) for name in ("greedy", "modest"))
        for tenant in (greedy, modest):
            tenant.deploy("f", policy=self.reading)
        first_gate, last_gate = self.new_gate(), self.new_gate()
        calls = [self.block(greedy, "f", gate) for gate in (first_gate, last_gate)]
        calls += [self.threads.submit(greedy.invoke, "f", f"await {last_gate}") for _ in range(4)]
        until(lambda: admin.metric("cordon_queued") == 4)
        latecomer = self.threads.submit(modest.invoke, "f", "echo")
        until(lambda: admin.metric("cordon_queued") == 5)
        first_gate.touch()
        latecomer.result().expect(200)
        last_gate.touch()
        self.assertEqual([call.result().status for call in calls], [200] * 6)

    def test_waiting_is_bounded_in_time_and_in_bytes(self) -> None:
        self.serve("--queue-time", "100ms", "--tenant-requests", "64k")
        tenant = self.service.tenant("t", concurrency=1, policy=self.reading)
        tenant.deploy("f", isolation="reuse", policy=self.reading)
        gate = self.new_gate()
        call = self.block(tenant, "f", gate)
        self.assert_error(tenant.invoke("f", "echo"), 429, "waited too long")
        self.assert_error(tenant.invoke("f", "echo " + "." * 65536), 429, "hold too much")
        gate.touch()
        call.result().expect(200)
        self.assertEqual(len(tenant.call("f", "echo " + "." * 65536)), 65536)

    def test_costly_requests_are_held_to_a_share_and_calls_are_not(self) -> None:
        self.serve("--tenant-burst", "0")
        tenant = self.service.tenant("t")
        jar = tenant.upload(guests().read_bytes())
        until(lambda: tenant.try_deploy("f", class_path=[jar]).status == 200)
        costly = {"args": ["a"] * 50000}

        def is_refused() -> bool:
            tenant.request("POST", "/v1/runs", costly)
            self.assertEqual(tenant.call("f", "echo free"), "free")
            return b"the service's time" in tenant.request("GET", "/v1/functions").body

        until(is_refused)

    def test_storage_is_capped_and_images_take_what_is_left(self) -> None:
        self.serve("--idle-time", "0")
        tenant = self.service.tenant("t", storage="128k")
        for name in "fg":
            tenant.deploy(name)
        until(lambda: not tenant.workers())
        self.assertEqual([tenant.call(name, "count") for name in "fg"], ["1", "1"])
        self.assert_error(tenant.request("POST", "/v1/files", os.urandom(65537)), 507, "storage of 128k is full")
        for name in "fg":
            tenant.request("DELETE", f"/v1/functions/{name}").expect(204)
        until(lambda: tenant.metric("cordon_storage_bytes") + tenant.metric("cordon_image_bytes") == 0)
        tenant.upload(os.urandom(65537))

    def test_removal_answers_all_that_was_in_progress(self) -> None:
        admin = self.serve()
        tenant = self.service.tenant("t", concurrency=1, policy=self.reading)
        tenant.deploy("f", policy=self.reading)
        calls = [
            self.block(tenant, "f", self.new_gate()),
            self.threads.submit(tenant.invoke, "f", "echo"),
            self.threads.submit(tenant.try_deploy, "g"),
            self.threads.submit(tenant.request, "POST", "/v1/runs", {"files": {"a": ""}}),
        ]
        until(lambda: admin.metric("cordon_queued") == 3)
        self.assertFalse(wait(calls, 0, FIRST_COMPLETED).done)
        admin.cordon("tenant", "remove", "t")
        self.assertEqual([call.result().status for call in calls], [500, 503, 503, 503])
        tenant.request("GET", "/v1/functions").expect(401)
        self.assertEqual(self.service.tenant("t").get("/v1/functions"), {"functions": []})
        self.assert_error(admin.request("DELETE", "/v1/tenants/default"), 403, "the admin's own")
