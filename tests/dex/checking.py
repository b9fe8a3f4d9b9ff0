"""A test case that saves dex files in a scratch folder and runs dexcheck there."""

import json
import tempfile
import unittest
from pathlib import Path

import harness
from dexwriter import Class, Method, dex


def caller(*code, **options):
    return Class("app.Main", [Method("run", code, **options)])


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def save(self, name, *content):
        """Saves text, bytes, or classes as a dex file."""
        data = content[0] if content and isinstance(content[0], (bytes, str)) else dex(*content)
        (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return name

    def dexcheck(self, *arguments):
        return harness.run([harness.HEADROOM, "dexcheck", *arguments], cwd=self.folder)

    def report(self, *arguments):
        result = self.dexcheck("--json", *arguments)
        self.assertEqual(result.stderr, "")
        report = json.loads(result.stdout)
        self.assertEqual(result.returncode,
                         any(each["level"] == "error" for each in report["findings"]))
        return report

    def findings(self, *arguments):
        return self.report(*arguments)["findings"]

    def patched(self, host, patch):
        """The findings when the classes of `patch` shadow those of `host`."""
        return self.findings("--order=child-first", self.save("host.dex", *host),
                             self.save("patch.dex", *patch))

    def assert_refused(self, arguments, *words):
        result = self.dexcheck(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        for word in words:
            self.assertIn(word, result.stderr)
