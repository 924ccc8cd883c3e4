"""A function without a warm-up comes to run compiled code, and stays the function that it was."""

import re
import uuid
from pathlib import Path

from harness import until
from shared_service import SharedService

IMAGE_DESCRIPTOR = 11
SECRET = "Secret"


def crunch() -> int:
    cycle = 0
    for digit in (3, 1, 4, 1, 5, 9, 2, 6):
        cycle = cycle * 31 + digit
    total, factor = 0, pow(31, 8, 1 << 64)
    for _ in range(3_000_000 // 8):
        total = (total * factor + cycle) % (1 << 64)
    return total - (total >> 63 << 64)


class Improvement(SharedService):
    def test_calls_stop_compiling_and_nothing_of_them_reaches_the_image(self) -> None:
        self.deploy("Learner::work", options=["-XX:+PrintCompilation"])
        before = self.client.metric("cordon_images_improved_total")
        total = crunch()
        randoms: list[str] = []

        def compiles_in_call() -> bool:
            text = SECRET + uuid.uuid4().hex
            reply = self.client.invoke("it", text).expect(200)
            fixed, _, random = reply.body.decode().rpartition(" ")
            self.assertEqual(fixed, f"Pair[text={text}, number={total}] hihi 01 30 kept")
            randoms.append(random)
            return "Learner::crunch" in self.client.cordon("logs", "it", "--request", reply.headers["X-Request-Id"])

        self.assertTrue(compiles_in_call())
        until(lambda: not compiles_in_call())
        self.assertGreater(self.client.metric("cordon_images_improved_total"), before)
        compiles_in_call()
        self.assertEqual(len(set(randoms)), len(randoms))
        self.assertEqual(self.service.events("error"), [])
        image = until(self.image_in_use)
        self.assertIn(b"Learner$Lazy", image)
        self.assertIsNone(re.search(SECRET.encode() + b"[0-9a-f]{32}", image))

    def test_the_jdk_is_not_initialized_ahead_of_a_call_that_configures_it(self) -> None:
        self.deploy("Learner::configure")
        before = self.client.metric("cordon_images_improved_total")
        until(lambda: self.call() != "7" or self.client.metric("cordon_images_improved_total") > before)
        self.assertEqual([self.call(), self.call()], ["7", "7"])

    def image_in_use(self) -> bytes:
        for worker in self.client.workers(state="idle"):
            try:
                return Path(f"/proc/{worker['pid']}/fd/{IMAGE_DESCRIPTOR}").read_bytes()
            except FileNotFoundError:
                continue  # A better image has replaced it.
        return b""
