"""Functions that are granted a JNI library."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from harness import BUILD
from shared_service import SharedService, guests


class Libraries(SharedService):
    def test_a_library_needs_a_grant_and_rules_out_an_image(self) -> None:
        # In the machine's /tmp, which a function sees only as far as it is granted.
        library = Path(self.enterContext(tempfile.NamedTemporaryFile(dir="/tmp", suffix=".so")).name)
        shutil.copy(BUILD / "tests/classlib-bridge/function/tally_library.so", library)
        pinned = {"path": str(library), "sha256": hashlib.sha256(library.read_bytes()).hexdigest()}
        deploy = ["deploy", "it", "-cp", str(guests()), "--handler", "Tally::next", f"-Dlibrary={library}"]
        granted = [*deploy, "--library", str(library)]
        self.assertIn("UnsatisfiedLinkError", self.client.command(*deploy).stderr)
        self.assertIn("ceiling", self.client.command(*granted, "--no-image").stderr)

        client = self.service.tenant("native", policy={"natives": {"libraries": [pinned]}})
        refused = client.command(*granted)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("a function that is granted a JNI library cannot have an image; deploy it with --no-image",
                      refused.stderr)
        client.invoke("it", "").expect(404)
        for isolation, counts in [("reset", ["1", "1"]), ("reuse", ["1", "2"])]:
            client.cordon(*granted, "--no-image", "--isolation", isolation)
            self.assertEqual([client.call("it", ""), client.call("it", "")], counts)
