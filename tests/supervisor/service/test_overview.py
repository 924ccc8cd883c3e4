"""What the console is told. The page itself is tested in tests/console."""

import json
from typing import Any

from case import Case
from harness import MIB, Client, until


def total(overview: Any, key: str) -> int:
    return sum(second[key] for second in overview["seconds"])


class Overview(Case):
    def test_a_token_sees_only_what_is_its_own(self) -> None:
        admin = self.serve()
        one, other = self.service.tenant("one"), self.service.tenant("stranger")
        one.deploy("mine", policy={"env": {"KEY": "the-secret"}})
        other.deploy("foreign")
        one.call("mine", "env KEY")
        other.invoke("foreign", "throw private").expect(502)

        seen = json.dumps(one.get("/v1/overview"))
        for text in ("stranger", "foreign", "private", "default"):
            self.assertNotIn(text, seen)
        self.assert_error(one.request("GET", "/v1/overview?tenant=stranger"), 404, "no tenant")
        self.assert_error(one.request("GET", "/v1/functions/foreign/logs?tenant=stranger"), 404, "no tenant")
        narrow = one.request("POST", "/v1/tenants/one/tokens", {"scope": "deploy"}).json["token"]
        Client(self.service, narrow).request("GET", "/v1/overview").expect(403)
        Client(self.service, "").request("GET", "/v1/overview").expect(401)

        self.assertEqual([row["name"] for row in admin.get("/v1/overview")["functions"]], ["mine", "foreign"])
        self.assertNotIn("the-secret", json.dumps(admin.get("/v1/overview")))
        self.assertNotIn("foreign", json.dumps(admin.get("/v1/overview?tenant=one")))
        self.assertIn("private", admin.get("/v1/functions/foreign/logs?tenant=stranger")["calls"][-1]["output"])

        admin.request("DELETE", "/v1/tenants/stranger").expect(204)
        self.assertEqual(self.service.tenant("stranger").get("/v1/overview")["verdicts"], [])

    def test_it_counts_calls_and_keeps_failures_and_refusals(self) -> None:
        self.serve()
        client = self.service.tenant("one", memory="200m")
        client.deploy("f", policy={"limits": {"memory": "64m"}})
        client.invoke("f", "throw " + "é" * 300).expect(502)
        client.invoke("f", f"read {self.new_gate()}").expect(502)
        client.try_deploy("g", policy={"limits": {"memory": "1g"}}).expect(403)
        for _ in range(30):
            client.call("f", "echo")

        until(lambda: total(client.get("/v1/overview"), "calls") == 32)
        overview = client.get("/v1/overview")
        self.assertEqual((total(overview, "failures"), total(overview, "refusals")), (2, 1))
        self.assertEqual([entry["status"] for entry in overview["verdicts"]], ["ok"] * 20 + ["exception"] * 2)
        self.assertTrue(overview["verdicts"][-1]["message"].endswith("éé"))
        self.assertEqual(
            [(entry["function"], entry["status"]) for entry in overview["refusals"]],
            [("g", "forbidden"), ("f", "file.read")],
        )
        self.assertEqual(overview["memory_limit_bytes"], 200 * MIB)
        self.assertTrue(64 * MIB <= max(second["memory_bytes"] for second in overview["seconds"]) <= 200 * MIB)

        # With fewer than 100 calls in a second, its 99th percentile is its slowest call.
        calls = [call for call in client.get("/v1/functions/f/logs")["calls"] if call["kind"] == "call"]
        slowest = max(call["report"]["wall_ms"] for call in calls)
        self.assertAlmostEqual(max(second["p99_ms"] or 0 for second in overview["seconds"]), slowest, delta=slowest / 9)
