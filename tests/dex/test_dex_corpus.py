"""dexcheck against dexdump, on the apps that Debian's androguard package has as examples."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

import harness

EXAMPLES = Path("/usr/share/doc/androguard/examples")
# Malware, and files that were broken on purpose.
LEFT_OUT = {"malware", "apksig", "axml", "Invalid"}


def examples():
    if not EXAMPLES.is_dir() or not shutil.which("dexdump"):
        raise unittest.SkipTest("androguard's examples or dexdump are not installed")
    return sorted(path for path in EXAMPLES.rglob("*")
                  if path.suffix in {".apk", ".dex", ".jar", ".zip"} and not LEFT_OUT & set(path.parts))


def dexdump_counts(path):
    """Classes and methods, or None if dexdump does not accept the file."""
    result = subprocess.run(["dexdump", path], capture_output=True, check=False)
    if result.returncode != 0:
        return None
    return result.stdout.count(b"\n  Class descriptor  : "), result.stdout.count(
        b"\n      type          : '(")


def report(*arguments):
    return json.loads(harness.run([harness.HEADROOM, "dexcheck", "--json", *arguments]).stdout)


class Corpus(unittest.TestCase):
    def test_counts_agree_and_no_app_has_an_error_alone(self):
        accepted = {path: counts for path in examples() if (counts := dexdump_counts(path))}
        self.assertGreater(len(accepted), 40)
        for path, counts in accepted.items():
            with self.subTest(path=path):
                found = report(path)
                self.assertEqual((found["inputs"][0]["classes"], found["inputs"][0]["methods"]), counts)
                self.assertEqual(found["summary"]["error"], 0)
        print(len(accepted), "files; classes and methods:", *map(sum, zip(*accepted.values())))

    def test_two_builds_of_a_library_differ_where_their_disassembly_does(self):
        found = report(*(path for path in examples() if path.name.startswith("okhttp.d8")))
        self.assertEqual(len(found["findings"]), 2 * found["inputs"][0]["classes"])
        self.assertEqual(
            {
                each["class"].rpartition(".")[2]
                for each in found["findings"] if each["kind"] != "identical-copy"
            }, {"DiskLruCache", "DiskLruCache$Snapshot"})


if __name__ == "__main__":
    harness.main()
