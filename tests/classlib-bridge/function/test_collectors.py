"""Images and resets of a function under the collectors that work beside it."""

from shared_service import SharedService, guests

TOTAL = sum(range(8000)) + 100_000


class Collectors(SharedService):
    def test_a_reset_undoes_collections(self) -> None:
        client = self.service.tenant("hoarder", policy={"limits": {"cpus": 2}})
        jar = client.upload(guests().read_bytes())
        for collector in ("g1", "cms"):
            with self.subTest(collector=collector):
                policy = {"collector": collector, "limits": {"cpus": 2, "memory": "48m"}}
                client.try_deploy("it", class_path=[jar], handler="Hoard::churn", policy=policy).expect(200)
                refusals = self.refusals()
                for _ in range(4):
                    self.assertEqual(client.call("it", ""), f"{TOTAL} {collector.upper()} Old Gen")
                self.assertEqual(self.refusals(), refusals)
