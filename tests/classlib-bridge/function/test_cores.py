"""Images and resets of a function whose threads run on several cores."""

from shared_service import MODES, SharedService, guests

LIMITS = {"limits": {"cpus": 2}}


class Cores(SharedService):
    def test_threads_that_are_at_work_go_back_to_the_start_too(self) -> None:
        client = self.service.tenant("wide", policy=LIMITS)
        jar = client.upload(guests().read_bytes())
        for mode in MODES:
            with self.subTest(**mode):
                client.try_deploy("it", class_path=[jar], handler="Busy::work", policy=LIMITS, **mode).expect(200)
                refusals = self.refusals()
                for _ in range(8):
                    self.assertEqual(client.call("it", ""), "1 2 4999950000")
                self.assertEqual(self.refusals(), refusals)
