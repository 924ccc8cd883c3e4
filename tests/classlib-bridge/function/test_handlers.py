"""The shapes of handlers, and the binding of JSON."""

import json
import random
import uuid
from pathlib import Path

from harness import MIB, Reply
from shared_service import MODES, SharedService

EVERYTHING = {
    "whole": 1 << 62,
    "exact": 0.1,
    "color": "GREEN",
    "points": [{"x": 1, "y": 2.5}],
    "byKey": {"7": [{"x": -1, "y": 0.0}]},
    "numbers": [1, 2],
    "bytes": "AAEC",
    "buffer": "AwQF",
    "maybe": 'é\n"\x01😀',
    "when": "2020-01-02T03:04:05Z",
    "date": 1000,
    "any": {"list": [1, 1 << 40, 1 << 70, 1.5, None, True]},
}


class Handlers(SharedService):
    def as_lambda(self, body: bytes) -> Reply:
        return self.client.request("POST", "/2015-03-31/functions/it/invocations", body).expect(200)

    def failure(self, body: str) -> str:
        return str(self.client.invoke("it", body).expect(502).json["exception"]["message"])

    def test_records_are_bound_from_json_and_written_back(self) -> None:
        self.deploy("Shapes::everything")
        reply = json.loads(self.call(json.dumps({**EVERYTHING, "code": "abc", "unknown": 1})))
        self.assertEqual(reply, {**EVERYTHING, "code": {"letters": "abc"}})
        self.assertEqual(self.call("\ufeff{}\r\n"), '{"whole":0,"maybe":null}')
        self.assertEqual(self.call(""), "null")
        numbers = "[1.2345678E7,15,9223372036854775807,9223372036854775808]"
        self.assertIn(numbers, self.call(f'{{"any": {numbers}}}'))
        for body, message in [
            ('{"whole": 1.5}', "whole is '1.5', which cannot be read as long"),
            ('{"color": "BLUE"}', "color is 'BLUE', which cannot be read as Shapes$Color"),
            ("[]", "the body is an array, which cannot be read as Shapes$Everything"),
            ('{"whole" 1}', "the body is not JSON: expected ':' at character 9"),
            ("[" * 100_000, "the body is nested more than 500 deep"),
            ('{"whole": 1e999999999}', "whole is '1E+999999999', which cannot be read as long"),
        ]:
            self.assertEqual(self.failure(body), message)

    def test_beans_are_bound_through_their_generic_supertypes(self) -> None:
        self.deploy("Shapes$Inherited")
        inner = {"fixed": {"key": "k"}}
        self.assertEqual(
            json.loads(self.call(json.dumps({"name": "a", "value": {"x": 1}, "Records": [inner]}))),
            {"name": "a!", "value": {"x": 1, "y": 0}, "leaf": False, "records": [{**inner, "leaf": True}]},
        )

    def test_events_are_read_as_lambda_writes_them(self) -> None:
        self.deploy("Shapes::event")
        self.assertEqual(self.call('{"detail-type": "a", "time": 1.6000000005E9}'), "a 2020-09-13T12:26:40.500Z")

    def test_events_are_written_as_they_are_read(self) -> None:
        self.deploy("Shapes::echo")
        event = {"time": 1600000000.5, "sent": "2020-09-30T15:58:34.000Z"}
        self.assertEqual(json.loads(self.call(json.dumps(event))), event)

    def test_properties_are_named_as_in_java_beans(self) -> None:
        self.deploy("Shapes$Linked")
        link = {"URL": "https://example.com/a", "ETag": "e"}
        self.assertEqual(json.loads(self.call(json.dumps(link))), link)

    def test_the_lambda_route_takes_what_lambda_takes(self) -> None:
        self.deploy("Shapes::everything")
        for key, given, bound in [
            ("whole", -1.9, -1),
            ("whole", "", 0),
            ("whole", [7], 7),
            ("color", "BLUE", None),
            ("byKey", [], None),
            ("numbers", 3.5, [3]),
            ("points", {"x": 1}, [{"x": 1, "y": 0}]),
        ]:
            body = json.dumps({key: given})
            self.assertEqual(self.as_lambda(body.encode()).json.get(key), bound, body)
            self.assertIn("cannot be read as", self.failure(body))
        for body in ('{"whole": [1, 2]}', '{"whole": 1e-999999999}', '{"bytes": 1}', '{"when": 1e999999999}'):
            self.assertIn("cannot be read as", self.as_lambda(body.encode()).json["errorMessage"])

    def test_times_are_read_in_their_usual_forms(self) -> None:
        self.deploy("Shapes::everything")
        for key, given, bound in [
            ("date", "1970-01-02", 86_400_000),
            ("date", "1970-01-01T00:00:01.5", 1500),
            ("date", "1970-01-01T01:00:01.000+0100", 1000),
            ("date", "1970-01-01T01:00:01+01:00", 1000),
            ("date", "1970-01-01T00:00:01Z", 1000),
            ("when", -1.5, "1969-12-31T23:59:58.500Z"),
        ]:
            self.assertEqual(json.loads(self.call(json.dumps({key: given})))[key], bound, given)

    def test_tmp_is_the_private_folder(self) -> None:
        name = f"cordon-{uuid.uuid4()}"
        for mode in MODES:
            self.deploy("Shapes::scribble", **mode)
            self.assertEqual([self.call(name), self.call(name)], ["false text"] * 2)
        self.assertFalse(Path("/tmp", name).exists())

    def test_any_text_survives_json(self) -> None:
        chance = random.Random(5)
        ends = (0x20, 0x80, 0xD800)
        texts = ["".join(chr(chance.randrange(chance.choice(ends))) for _ in range(size)) for size in range(100)]
        self.deploy("Shapes::texts")
        for escapes in (True, False):
            self.assertEqual(json.loads(self.call(json.dumps(texts, ensure_ascii=escapes))), texts)

    def test_methods_are_chosen_as_lambda_chooses_them(self) -> None:
        for method, body, reply in [("twice", "21", "42"), ("nothing", "x", "null"), ("overloaded", "x", "with")]:
            self.deploy(f"Shapes::{method}")
            self.assertEqual(self.call(body), reply)

    def test_a_lambda_handler_has_its_context(self) -> None:
        self.deploy("Shapes$Lambda")
        for _ in range(2):
            reply = self.as_lambda(b'"text"')
            request = reply.headers["X-Request-Id"]
            expected = {"event": "text", "name": "it", "id": request, "hasTime": True, "memory": "256"}
            self.assertEqual(reply.json, expected)
            self.assertIn("logged text", self.client.cordon("logs", "it", "--request", request))
        self.assertEqual(json.loads(self.call('"text"'))["event"], '"text"')

    def test_payloads_go_up_to_six_megabytes(self) -> None:
        self.deploy("Shapes$Streams")
        for body in (random.Random(5).randbytes(6 * MIB), b"small"):
            self.assertEqual(self.as_lambda(body).body, body)
        self.deploy("Shapes::sized")
        self.assertEqual(self.failure(str(6 * MIB + 1)), f"the reply has {6 * MIB + 1} bytes; the most is {6 * MIB}")

    def test_binding_does_not_reach_into_the_jdk(self) -> None:
        self.deploy("Shapes::inner")
        self.assertEqual(self.failure("{}"), "the body is an object, which cannot be read as java.lang.Thread")
        self.assertEqual(self.failure("null"), "java.lang.Thread has no JSON form")
        self.assertIn("not a class of the class path", self.try_deploy("java.lang.Runtime::gc").json["error"])
