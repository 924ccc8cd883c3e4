"""The commands, curl and boto3, on the examples."""

import base64
import contextlib
import json
import os
import subprocess
import unittest.mock
import zipfile

import boto3
import botocore.config

from case import Case
from harness import EXAMPLES, JACKSON, PATIENCE, Client, guests, until


class Commands(Case):
    def test_the_life_of_a_function(self) -> None:
        admin = self.serve()
        classes = guests().with_suffix("")
        self.assertEqual(
            admin.cordon(
                "deploy",
                "f",
                "-cp",
                classes,
                "--handler",
                "Probe::act",
                "--memory",
                "32m",
                "--env",
                "COLOR",
                COLOR="red",
            ),
            "f: version 1 is serving\n",
        )
        self.assertEqual(admin.cordon("invoke", "f", stdin="env COLOR"), "red")
        admin.cordon("update", "f", "--env", "COLOR=blue")
        self.assertEqual(admin.cordon("invoke", "f", "--data", "env COLOR"), "blue")
        self.assertEqual(admin.get("/v1/functions/f")["policy"]["limits"]["memory"], "32m")
        self.assertEqual(admin.cordon("rollback", "f"), "f: version 1 is serving\n")
        self.assertEqual(admin.call("f", "env COLOR"), "red")

        failed = admin.command("invoke", "f", "--data", "throw \x1b[2Jbad")
        self.assertEqual((failed.returncode, failed.stdout), (1, ""))
        self.assertIn("IllegalArgumentException: ?[2Jbad", failed.stderr)
        self.assertRegex(
            admin.cordon("logs", "f", "--request", failed.stderr.split()[-1].rstrip(")")),
            r"call of version 1: exception.*\n.*\n  \| \tat Probe.act",
        )
        self.assertRegex(admin.cordon("ps"), r"(?s)\nf +1 reset +4 +1  Probe::act\n.*\d+ default +f ")
        self.assertRegex(admin.cordon("tenant", "list"), r"\ndefault +1 .*s +4 ")
        self.assertEqual(json.loads(admin.cordon("tenant", "show", "default"))["used"]["calls"], 4)
        admin.cordon("undeploy", "f")
        self.assertIn("there is no function 'f'", admin.command("invoke", "f").stderr)

    def test_the_admin_token_is_found_in_the_default_state_folder(self) -> None:
        self.prepare()
        self.service.options = ["--listen", "127.0.0.1:0"]
        self.service.start()
        self.assertIn("default", Client(self.service, "").cordon("tenant", "list", HOME=str(self.service.folder)))

    def test_a_policy_file_becomes_the_ceiling(self) -> None:
        admin = self.serve()
        (self.service.folder / "policy.json").write_text(
            '{"limits": {"memory": "64MB"}, "files": {"read": ["shared"]}}'
        )
        admin.cordon("tenant", "add", "t", "--policy", "policy.json", "--memory", "200m")
        admin.cordon("tenant", "set", "t", "--concurrency", "3")
        tenant = admin.get("/v1/tenants/t")
        self.assertEqual(
            (tenant["policy"]["limits"]["memory"], tenant["policy"]["files"]), ("64m", self.reading["files"])
        )
        self.assertEqual((tenant["quotas"]["memory"], tenant["quotas"]["concurrency"]), (200 << 20, 3))

    def test_a_dump_shows_what_a_live_worker_holds(self) -> None:
        admin = self.serve()
        for isolation in ("reuse", "reset"):
            admin.deploy("f", isolation=isolation)
            admin.call("f", "hold 5000000")
            summary = admin.cordon("dump", "f", "--file", isolation)
            dump = (self.service.folder / isolation).read_bytes()
            self.assertTrue(dump.startswith(b"JAVA PROFILE 1.0.2\0") and b"Probe$Marker" in dump)
            self.assertEqual(b"." * 5000000 in dump, isolation == "reuse")
            self.assertRegex(summary, r"INSTANCES  CLASS\n +\d+ +\d+  \S")
            self.assertEqual(admin.call("f", "count"), "1")
        self.assertIn("File exists", admin.command("dump", "f", "--file", "reset").stderr)


class Examples(Case):
    def curl(self, path: str, header: str, body: str) -> str:
        return subprocess.check_output(
            [
                "curl",
                "-sS",
                "--noproxy",
                "*",
                "--fail-with-body",
                "-H",
                header,
                "--data-binary",
                body,
                self.service.url + path,
            ],
            text=True,
            timeout=PATIENCE,
        )

    def test_functions_with_curl(self) -> None:
        admin = self.serve()
        bearer = f"Authorization: Bearer {admin.token}"
        admin.cordon("deploy", "greeter", "-cp", guests(), "--handler", "Greeter")
        for _ in range(2):
            self.assertEqual(
                json.loads(self.curl("/v1/functions/greeter/invoke", bearer, '{"name": "Zoë"}')),
                {"text": "Hello, Zoë!", "visits": 1},
            )
        admin.cordon(
            "deploy",
            "quote",
            "-cp",
            ":".join([str(guests()), *JACKSON]),
            "--handler",
            "Quote::price",
            "--isolation",
            "process",
        )
        offer = json.loads(self.curl("/v1/functions/quote/invoke", bearer, f"@{EXAMPLES / 'order.json'}"))
        self.assertEqual(offer["totalCents"], 14551)

    def test_judges(self) -> None:
        admin = self.serve()
        verdicts = subprocess.check_output(
            [EXAMPLES / "judge", EXAMPLES / "sum/Main.java", EXAMPLES / "sum"],
            env=admin.environment(),
            text=True,
            timeout=PATIENCE,
        )
        self.assertRegex(verdicts, r"^large: wrong_answer, \d+ ms\nsmall: accepted, \d+ ms\n$")
        submission = {
            "language_id": 62,
            "source_code": (EXAMPLES / "sum/Main.java").read_text(),
            "stdin": "1 2",
            "expected_output": "3",
        }
        result = json.loads(self.curl("/submissions?wait=true", f"X-Auth-Token: {admin.token}", json.dumps(submission)))
        self.assertEqual((result["status"]["description"], result["stdout"]), ("Accepted", "3\n"))

    def test_a_submission_keeps_its_parameters_and_its_digits(self) -> None:
        source = "void main() { IO.print(IO.readln()); }"
        submission = {"language_id": 62, "source_code": source, "stdin": 12345678901234567}
        reply = self.serve().request("POST", "/submissions?&bare&wait=true&fields=stdout%2Cstatus_id", submission)
        self.assertEqual(reply.expect(201).json, {"stdout": "12345678901234567", "status_id": 3})

    def test_a_lambda_zip_with_boto3(self) -> None:
        admin = self.serve()
        package = self.service.folder / "function.zip"
        with zipfile.ZipFile(package, "w") as archive:
            archive.writestr("settings.properties", "")
            archive.write(guests(), "lib/guests.jar")
        admin.cordon("deploy", "count", "-cp", package, "--handler", "WordCount")
        admin.deploy("probe", policy={"limits": {"cpu_time": "200ms"}})

        alone = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        self.enterContext(unittest.mock.patch.dict(os.environ, alone, clear=True))
        session = boto3.Session("cordon", "unused", region_name="local")
        client, stranger = (
            self.enterContext(
                contextlib.closing(
                    session.client(
                        "lambda",
                        endpoint_url=self.service.url,
                        aws_access_key_id="cordon",
                        aws_secret_access_key="unused",
                        aws_session_token=token,
                        config=botocore.config.Config(retries={"max_attempts": 0}),
                    )
                )
            )
            for token in (admin.token, "wrong")
        )

        reply = client.invoke(FunctionName="count", Payload='{"text": "To be or not to be"}', LogType="Tail")
        self.assertEqual(json.load(reply["Payload"]), {"be": 2, "not": 1, "or": 1, "to": 2})
        self.assertEqual((reply["ExecutedVersion"], reply.get("FunctionError")), ("1", None))
        self.assertEqual(
            base64.b64decode(reply["LogResult"]).decode(),
            f"count counts for {reply['ResponseMetadata']['RequestId']}\n",
        )

        reply = client.invoke(FunctionName="arn:aws:lambda:us-east-1:123456789012:function:count:$LATEST")
        error = json.load(reply["Payload"])
        self.assertEqual(
            (reply["StatusCode"], reply["FunctionError"], error["errorType"], error["errorMessage"]),
            (200, "Unhandled", "java.lang.IllegalArgumentException", "the event has no text"),
        )
        self.assertIn("WordCount.handleRequest", error["stackTrace"][0])

        self.assertEqual(client.invoke(FunctionName="probe", Payload='"echo é"')["Payload"].read().decode(), '"é"')
        self.assertEqual(
            json.load(client.invoke(FunctionName="probe", Payload='"spin"')["Payload"])["errorType"], "Sandbox.Timedout"
        )
        self.assertEqual(client.invoke(FunctionName="count", InvocationType="DryRun")["StatusCode"], 204)
        reply = client.invoke(FunctionName="probe", InvocationType="Event", Payload='"print later"')
        self.assertEqual(reply["StatusCode"], 202)
        logged = f"/v1/functions/probe/logs?request={reply['ResponseMetadata']['RequestId']}"
        until(lambda: admin.request("GET", logged).status == 200)
        self.assertEqual(admin.get(logged)["calls"][0]["output"], "later\n")
        with self.assertRaises(client.exceptions.ResourceNotFoundException):
            client.invoke(FunctionName="absent")
        with self.assertRaisesRegex(stranger.exceptions.ClientError, "UnrecognizedClientException"):
            stranger.invoke(FunctionName="count")
