"""/v1/runs and the routes of Judge0."""

import base64

from case import Case, encoded, run_probe
from harness import until

SOURCE = """
public class Main {
    public static void main(String[] arguments) throws Exception {
        String input = new String(System.in.readAllBytes());
        while (input.equals("spin")) {
        }
        System.out.println(100 / input.length() + "  " + String.join("|", arguments));
    }
}
"""


class Runs(Case):
    def test_a_source_is_compiled_once_for_all_inputs(self) -> None:
        admin = self.serve()
        body = {
            "files": {"Main.java": "\ufeff" + SOURCE.replace("\n", "\r\n")},
            "inputs": ["a", "", "abcd"],
            "args": ["é", "b"],
        }
        runs = admin.request("POST", "/v1/runs", body).expect(200).json["runs"]
        self.assertEqual(
            [(run["status"], run["stdout"]) for run in runs],
            [("ok", "100  é|b\n"), ("exception", ""), ("ok", "25  é|b\n")],
        )
        self.assertIn("ArithmeticException", runs[1]["stderr"])
        self.assertEqual(admin.metric("cordon_workers_started_total"), 1 + 3)

    def test_a_compile_error_is_the_verdict_of_each_input(self) -> None:
        body = {"files": {"Main.java": 'class Main { int x = ""; }'}, "inputs": ["", ""]}
        runs = self.serve().request("POST", "/v1/runs", body).expect(200).json["runs"]
        self.assertEqual([run["status"] for run in runs], ["compile_error"] * 2)
        self.assertRegex(runs[1]["stderr"], "^Main.java:1: error: incompatible types")

    def test_each_input_has_a_new_process_its_own_files_and_the_whole_limits(self) -> None:
        admin = self.serve("--tenant-concurrency", "1")
        private = self.service.shared / "private"
        private.touch()
        runs = run_probe(
            admin,
            "count",
            "count",
            "write data/a",
            "read data/a",
            "hog",
            "flood 2000",
            "flood 996",
            "binary",
            f"read {private}",
            files={"data/a": "given"},
            policy={"limits": {"memory": "16m", "output": 1000}},
        )
        self.assertEqual([run["stdout"] for run in runs[:4]], ["1", "1", "done", "given"])
        self.assertEqual([run["status"] for run in runs[4:7]], ["memory_limit", "output_limit", "ok"])
        self.assertEqual(runs[7]["stdout_base64"], encoded(b"\xff\0done"))
        self.assertEqual(runs[8]["denied"], [{"capability": "file.read", "target": str(private), "count": 1}])

    def test_one_input_cannot_crowd_out_the_output_of_another(self) -> None:
        admin = self.serve("--run-output", "2k", "--tenant-concurrency", "1")
        runs = run_probe(admin, "flood 100000", "flood 1000")
        self.assertEqual(
            [(run["status"], len(run["stdout"]), run.get("truncated")) for run in runs],
            [("ok", 3072, True), ("ok", 1004, None)],
        )

    def test_bad_requests_name_their_fault(self) -> None:
        admin = self.serve()
        for name in ("../a", "/a", "a//b", "a/./b", "", "a:b", "a" * 256):
            self.assert_error(
                admin.request("POST", "/v1/runs", {"files": {name: ""}}), 400, "not a plain relative path"
            )
        for body, fault in (
            ({}, "needs files"),
            ({"files": {"a": "", "a/b": ""}}, "clash"),
            ({"files": {"a": "\0"}}, "send such a text as base64"),
            ({"files": {"a": 1}}, "files must be an object of strings"),
            ({"files_base64": {"a": "!"}}, "a is not base64"),
            ({"files": {"a": ""}, "input": []}, "did you mean 'inputs'"),
            ({"files": {"a": ""}, "main": "B.java"}, "not among the files"),
            ({"files": {"a": ""}, "inputs": [""] * 1001}, "at most 1000 inputs"),
        ):
            self.assert_error(admin.request("POST", "/v1/runs", body), 400, fault)
        self.assertEqual(run_probe(admin, "", main="Absent")[0]["status"], "rejected")


class Judge0(Case):
    def test_a_batch_is_compiled_once_and_judged(self) -> None:
        admin = self.serve()
        common = {"language_id": 62, "source_code": SOURCE, "cpu_time_limit": "0.3"}
        cases: list[dict[str, object]] = [
            {"stdin": "a", "expected_output": "100\r\n\n"},
            {"stdin": "a", "expected_output": " 100"},
            {"stdin": "a"},
            {"stdin": "spin"},
            {},
            {"language_id": 71},
        ]
        answers = admin.request("POST", "/submissions/batch", {"submissions": [common | case for case in cases]})
        *accepted, refused = answers.expect(201).json
        self.assertEqual(refused, {"language_id": ["language with id 71 doesn't exist"]})
        path = "/submissions/batch?fields=status,stdout&tokens=" + ",".join(answer["token"] for answer in accepted)
        until(lambda: all(result["status"]["id"] > 2 for result in admin.get(path)["submissions"]))
        results = admin.get(path)["submissions"]
        self.assertEqual(
            [result["status"]["description"] for result in results],
            ["Accepted", "Wrong Answer", "Accepted", "Time Limit Exceeded", "Runtime Error (NZEC)"],
        )
        self.assertEqual(results[0], {"status": {"id": 3, "description": "Accepted"}, "stdout": "100  \n"})
        self.assertEqual(admin.metric("cordon_workers_started_total"), 1 + 5)

        path = f"/submissions/{accepted[0]['token']}"
        self.service.tenant("other").request("GET", path).expect(404)
        admin.request("DELETE", path).expect(200)
        admin.request("GET", path).expect(404)

    def test_waiting_with_base64(self) -> None:
        body = {"language_id": 62, "source_code": encoded(b"class Main {")}
        result = self.serve().request("POST", "/submissions?wait=true&base64_encoded=true", body).expect(201).json
        self.assertEqual((result["status"]["id"], result["stdout"], result["time"]), (6, None, None))
        self.assertIn(b"reached end of file", base64.b64decode(result["compile_output"]))

    def test_what_cannot_be_done_is_refused_by_field(self) -> None:
        admin = self.serve()
        body = {"language_id": 62, "callback_url": self.service.url, "memory_limit": 10**7, "cpu_time_limit": "soon"}
        self.assertEqual(
            admin.request("POST", "/submissions", body).expect(422).json,
            {
                "source_code": ["can't be blank"],
                "callback_url": ["is not allowed"],
                "cpu_time_limit": ["is not a number"],
                "memory_limit": ["must be less than or equal to 262144"],
            },
        )
        self.assertEqual([language["id"] for language in admin.get("/languages")], [62])
        self.assertEqual([status["id"] for status in admin.get("/statuses")], list(range(1, 15)))
