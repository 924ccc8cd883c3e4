"""The manual and the OpenAPI file say what the service does."""

import re
import subprocess
from typing import Any

import jsonschema
import yaml

from case import Case
from harness import BUILD, ROOT, guests, until

API = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
MANUAL = (ROOT / "docs/service.md").read_text()


def operations() -> set[tuple[str, str]]:
    return {(method.upper(), path) for path, item in API["paths"].items() for method in item if method != "parameters"}


class Documents(Case):
    def test_every_route_is_described_with_its_scope(self) -> None:
        scopes = {"NO_TOKEN": None, "SCOPE_MANAGE": "all"}
        table = re.findall(r'X\((\w+), "(.*?)", (\w+),', (ROOT / "supervisor/service/api/routes.h").read_text())
        self.assertEqual(
            {(method, path, scopes.get(scope, scope.removeprefix("SCOPE_").lower())) for method, path, scope in table},
            {
                (method, re.sub("{.*?}", "*", path), API["paths"][path][method.lower()].get("x-scope"))
                for method, path in operations()
            },
        )

    def test_every_route_replies_as_described(self) -> None:
        admin = self.serve("--event-attempts", "1")
        untried = operations()
        resolver = jsonschema.RefResolver.from_schema(API)

        def check(method: str, path: str, body: Any = b"", status: int = 200, query: str = "", **names: str) -> Any:
            untried.discard((method, path))
            reply = admin.request(method, path.format(**{"name": "a"} | names) + query, body).expect(status)
            responses = API["paths"][path][method.lower()]["responses"]
            response = responses[str(status)] if status < 400 else responses.get(str(status), responses["default"])
            response = resolver.resolve(response["$ref"])[1] if "$ref" in response else response
            if not reply.body:
                return self.assertNotIn("content", response)
            described = response["content"][reply.headers.get_content_type()]
            if reply.headers.get_content_type() == "application/json":
                jsonschema.Draft202012Validator(described.get("schema", {}), resolver).validate(reply.json)
                return reply.json

        function, tenant = "/v1/functions/{name}", "/v1/tenants/{name}"
        jar = check("POST", "/v1/files", guests().read_bytes(), 201)["sha256"]
        check("PUT", function, {"handler": "Probe::act", "class_path": [jar], "image": False, "isolation": "reuse"})
        check("PATCH", function, {"handler": "Absent"}, 422)
        check("PATCH", function, {"options": ["-ea"]})
        check("POST", function + "/rollback")
        check("POST", function + "/invoke", b"echo it")
        check("POST", function + "/invoke", b"throw it", 502)
        check("POST", function + "/dump")
        check("POST", "/2015-03-31/functions/{name}/invocations", b'"echo it"')
        check("POST", "/2015-03-31/functions/{name}/invocations", status=404, name="absent")
        for _ in range(2):
            check("POST", function + "/events", b"throw it", 202)
        until(lambda: len(check("GET", "/v1/dead-letters")["events"]) == 2)
        first, second = (letter["id"] for letter in check("GET", "/v1/dead-letters")["events"])
        check("POST", "/v1/dead-letters/{id}/retry", status=204, id=first)
        check("DELETE", "/v1/dead-letters/{id}", status=204, id=second)
        check("GET", "/v1/export/files/{id}", id=jar)
        check("POST", "/v1/import", {"kind": "tenant", "tenant": "b", "record": {}}, 204)
        check("POST", "/v1/runs", {"files": {"Main.class": "?"}})
        check("POST", "/v1/tenants", {"name": "a"}, 201)
        check("PATCH", tenant, {"queue": "none"})
        token = check("POST", tenant + "/tokens", {"scope": "run"}, 201)["id"]
        token = check("POST", tenant + "/tokens/{id}/rotate", status=201, id=token)["id"]
        check("DELETE", tenant + "/tokens/{id}", status=204, id=token)
        check("POST", "/submissions/batch", {"submissions": [{}]}, 201)
        check("POST", "/submissions", {}, 422)
        token = check("POST", "/submissions", {"language_id": 62, "source_code": "?"}, 201, "?wait=true")["token"]
        check("GET", "/submissions/batch", query=f"?tokens={token},absent")
        check("GET", "/submissions/{id}", query="?fields=*", id=token)
        check("DELETE", "/submissions/{id}", id=token)
        check("GET", "/languages/{id}", id="62")
        check("GET", "/console/{file}", file="console.js")
        for method, path in sorted(untried, reverse=True):  # Each GET, and then each DELETE.
            check(method, path, status=200 if method == "GET" else 204)

    def test_every_setting_is_in_the_manual_with_its_default(self) -> None:
        listed = subprocess.check_output([BUILD / "cordon", "serve", "--help"], text=True)
        settings = {key.replace("-", "_"): default for key, default in re.findall(r"(?m)^  --(\S+) (\S*)", listed)}
        section = MANUAL.split("\n## Configuration\n")[1].split("\n## ")[0]
        self.assertEqual(dict(re.findall(r"(?m)^\| `(\w+)` \| (?:`(\S+)` \|)?", section)), settings)

    def test_every_metric_is_in_the_manual_and_well_formed(self) -> None:
        text = self.serve().request("GET", "/metrics").expect(200).body.decode()
        self.assertEqual(set(re.findall(r"# TYPE (\w+)", text)), set(re.findall(r"`(cordon_\w+)`", MANUAL)))
        for line in text.splitlines():
            self.assertRegex(line, r'^(# (HELP|TYPE) \w+ .+|\w+(\{\w+="[^"]+"(,\w+="[^"]+")*\})? [0-9.]+)$')
