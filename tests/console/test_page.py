"""The console as a user meets it: one browser and one service for all the tests."""

import os
import shutil
import unittest
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service as DriverService
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

from harness import MIB, Client, Service, until

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b></pre>'
SECRET = "the-value-of-a-variable"


def open_browser() -> WebDriver:
    options: Any = Options()
    options.binary_location = shutil.which("chromium")
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", "no-proxy-server", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    return WebDriver(service=DriverService(shutil.which("chromedriver") or "chromedriver"), options=options)


class Page(unittest.TestCase):
    service: Service
    acme: Client
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.service = Service("--event-attempts", "1")
        cls.addClassCleanup(cls.service.close)
        cls.service.start()
        cls.acme = cls.service.tenant("acme", memory="512m")
        cls.acme.deploy("orders", policy={"limits": {"memory": "64m"}, "env": {"KEY": SECRET}})
        cls.acme.call("orders", "env KEY")
        cls.acme.call("orders", f"print {MARKUP}")
        cls.acme.invoke("orders", f"throw {MARKUP}").expect(502)
        cls.acme.invoke("orders", f"read {cls.service.shared}/{MARKUP}").expect(502)
        cls.acme.send_event("orders", f"throw {MARKUP}").expect(202)
        until(cls.acme.dead_letters)
        cls.service.tenant("globex").deploy("w" * 64)
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.resize(1400)
        self.browser.get(f"{self.service.url}/console")
        self.browser.execute_script("sessionStorage.clear()")
        self.browser.refresh()

    def tearDown(self) -> None:
        """A breach of the content policy shows here, as does an exception. Refused requests are meant."""
        self.assertEqual([line for line in self.browser.get_log("browser") if line["source"] != "network"], [])

    def resize(self, width: int, height: int = 900) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def find(self, selector: str) -> WebElement:
        browser: WebDriver = self.browser
        return until(lambda: browser.find_elements(By.CSS_SELECTOR, selector))[0]

    def text(self, selector: str) -> str:
        """It works while the page is loading too."""
        return str(self.browser.execute_script("return document.querySelector(arguments[0])?.innerText", selector))

    def click(self, selector: str) -> None:
        """It works while the page is scrolling too."""
        self.browser.execute_script("arguments[0].click()", self.find(selector))

    def await_text(self, selector: str, text: str) -> None:
        until(lambda: text in self.text(selector))

    def sign_in(self, token: str) -> None:
        self.find("#sign-in:not([hidden]) input").send_keys(token + "\n")

    def enter(self, client: Client) -> None:
        self.sign_in(client.token)
        self.await_text("#state", "Live")

    def run_java(self, source: str, **fields: str) -> str:
        for name, value in {"source": source, **fields}.items():
            self.browser.execute_script("arguments[0].value = arguments[1]", self.find(f"#{name}"), value)
        self.click("#run")
        self.find("#run:enabled")
        return self.text("#result")

    def picture(self, name: str) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            self.resize(*self.browser.execute_script("return [innerWidth, document.documentElement.scrollHeight]"))
            self.browser.execute_async_script("setTimeout(arguments[0], 1200)")
            Path(folder, f"{name}.png").write_bytes(self.browser.get_screenshot_as_png())

    def test_only_a_valid_token_gets_in_and_only_while_it_is_valid(self) -> None:
        self.assertNotIn("acme", self.browser.page_source)
        self.sign_in("wrong€")
        self.await_text("#sign-in-error", "the token is not known")
        self.picture("sign-in")
        self.sign_in(self.acme.request("POST", "/v1/tenants/acme/tokens", {"scope": "invoke"}).json["token"])
        self.await_text("#sign-in-error", "scope")

        token = self.acme.request("POST", "/v1/tenants/acme/tokens", {}).json
        self.enter(Client(self.service, token["token"]))
        self.assertIn("orders", self.text("#functions"))
        self.assertNotIn("globex", self.browser.page_source)
        self.acme.request("DELETE", f"/v1/tenants/acme/tokens/{token['id']}").expect(204)
        self.find("#sign-in:not([hidden])")
        self.assertNotIn("orders", self.browser.page_source)

    def test_guest_text_stays_text(self) -> None:
        self.enter(self.service.admin)
        self.find('[data-key="acme/orders"] button').click()
        self.assertFalse(self.find("#dead-card").is_displayed())
        self.click('#tenants [data-key="acme"] button')
        self.run_java("void main() { IO.print(IO.readln()); }", stdin=MARKUP)
        for place in ("#verdicts", "#refusals", "#dead-letters", "#log", "#result"):
            self.await_text(place, MARKUP)
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "main img, main b"), [])
        self.assertNotIn(SECRET, self.browser.page_source)
        self.picture("admin")

        self.resize(360)
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
        )
        until(lambda: int(self.browser.execute_script("return document.documentElement.scrollWidth")) == 360)
        self.picture("phone")

        headers = Client(self.service, "").request("GET", "/console").expect(200).headers
        self.assertRegex(headers["Content-Security-Policy"], "^default-src 'none'; script-src 'self';")
        self.assertNotIn("unsafe", headers["Content-Security-Policy"])

    def test_the_charts_follow_the_chosen_tenant(self) -> None:
        def series(chart: str, index: int) -> list[float]:
            script = "return Chart.getChart(arguments[0]).data.datasets[arguments[1]].data.map(point => point.y || 0)"
            return list(self.browser.execute_script(script, f"{chart}-chart", index))

        busy = self.service.tenant("busy", memory="300m")
        self.addCleanup(self.service.admin.request, "DELETE", "/v1/tenants/busy")
        busy.deploy("f")
        self.enter(self.service.admin)
        self.find('#tenants [data-key="busy"] button').click()
        self.await_text("#memory-now", "of 300 MiB")
        self.assertNotIn("orders", self.text("#functions"))
        for _ in range(25):
            busy.call("f", "echo")
        until(lambda: sum(series("rate", 0)) == 25)
        self.assertGreater(max(series("latency", 0)), 0)
        self.assertEqual(set(series("memory", 1)), {300 * MIB})

        self.service.admin.request("DELETE", "/v1/tenants/busy").expect(204)
        self.await_text("#functions", "orders")

    def test_pasted_java_runs_or_says_why_not(self) -> None:
        self.enter(self.acme)
        source = """// Not a public class Other.
            class Helper { public static class Inner {} }
            public final class Answer { public static void main(String[] words) { System.out.print(6 * 7); } }"""
        self.assertRegex(self.run_java(source), r"(?s)^ok\s+Answer.java.*42$")
        self.assertRegex(self.run_java("class A { int x = true; }"), "(?s)^compile_error.*incompatible types")
        self.assertRegex(self.run_java("void main() { for (;;); }", **{"cpu-time": "50ms"}), "^cpu_limit")
        self.assertIn("the ceiling is 256m", self.run_java(source, memory="1g"))
