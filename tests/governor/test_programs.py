"""Real programs give the same results under `headroom run`, in calm and under a tight limit."""

import hashlib
import os
import random
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from governed import PYTHON, fields, governed, headroom_lines
from harness import BUILD, RIGS, main, require_rig, run

PROGRAMS = Path(__file__).parent / "programs"


def tool(name):
    path = shutil.which(name)
    if path is None:
        raise unittest.SkipTest(f"{name} is not installed")
    return path


def compiled(source, command):
    """Builds a source file once, and returns what was built."""
    source = PROGRAMS / source
    output = BUILD / "programs" / f"{source.name}-{hashlib.sha256(source.read_bytes()).hexdigest()[:8]}"
    if not output.exists():
        run(command(source, output), env={"GOCACHE": RIGS / "go"}, check=True, timeout=300)
    return output


class Programs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check_unchanged(self, command, tight_kb, **options):
        """`tight_kb` is a ulimit -v with little to spare."""
        stock = run(command, check=True, **options).stdout
        self.assertNotEqual(stock, "")
        calm = run(governed(command), check=True, **options)
        self.assertEqual((calm.stdout, headroom_lines(calm)), (stock, []))
        tight = run(governed(command), limits={"-v": tight_kb}, check=True, **options)
        self.assertEqual(tight.stdout, stock)
        return tight

    def write_lines(self, count):
        generator = random.Random(1)
        path = self.folder / "lines"
        path.write_text("".join(f"{generator.getrandbits(48)}\n" for _ in range(count)))
        return path

    def test_xz(self):
        script = f"set -o pipefail; xz -0 -T16 --block-size=64K < {self.write_lines(150000)} | xz -d -T16 | cksum"
        self.check_unchanged([tool("bash"), "-c", script], 400000)

    def test_sort(self):
        self.check_unchanged([tool("sort"), "--parallel=8", "-S", "100M", self.write_lines(300000)], 160000,
                             env={"LC_ALL": "C"})

    def test_git(self):
        lines = self.write_lines(20000).read_text()
        for i in range(300):
            (self.folder / f"file{i}").write_text(lines[i * 900:i * 900 + 9000])
        script = ("rm -rf .git; git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a;"
                  "git repack -qadf --threads=8; git fsck; git grep --threads=8 -c 1234 | cksum; git write-tree")
        self.check_unchanged([tool("bash"), "-ec", script], 120000, cwd=self.folder)

    def check_hotspot(self, java, tight_kb):
        classes = compiled("Threads.java", lambda source, out: [tool("javac"), "-d", out, source])
        small = ["-Xmx64m", "-XX:ReservedCodeCacheSize=32m", "-XX:MaxMetaspaceSize=64m"]
        command = [*java, *small, "-cp", classes, "Threads"]
        self.check_unchanged(command, tight_kb)
        for rule in ("*=elastic", "lib:libjvm.so=64K"):  # no rule may crash it
            self.assertEqual(run(governed(command, "--rule", rule), check=True).stdout, "780\n")

    def test_hotspot_64(self):
        self.check_hotspot([tool("java")], 900000)

    def test_hotspot_32(self):
        self.check_hotspot([require_rig(RIGS / "hotspot32/bin/java")], 300000)

    def test_node(self):
        self.check_unchanged([tool("node"), PROGRAMS / "workers.js"], 1800000)

    def test_cgo(self):
        binary = compiled("cgo.go", lambda source, out: [tool("go"), "build", "-o", out, source])
        self.check_unchanged([binary], 1500000)
        # Go assumes the size that it read from its attributes, so even a fixed size leaves it alone.
        self.assertEqual(run(governed([binary], "--stack-size", "128K"), check=True).stdout, "190\n")

    def test_rust(self):
        binary = compiled("threads.rs", lambda source, out: [tool("rustc"), "-O", "-o", out, source])
        self.check_unchanged([binary], 100000)
        self.assertIn("has overflowed its stack", run(governed([binary, "overflow"])).stderr)

    def test_cpp_threads_that_run_other_code_are_another_family(self):
        binary = compiled("families.cc", lambda source, out: [tool("c++"), "-O1", "-o", out, source])
        self.assertEqual(len(headroom_lines(self.check_unchanged([binary], 400000))), 1)

    def test_python_still_guards_its_recursion_after_a_storm(self):
        seen = fields(run(governed([PYTHON, PROGRAMS / "after_storm.py"]), limits={"-v": 1000000}, check=True))
        self.assertGreater(seen["threads"], 200)
        self.assertEqual(seen["results"], str(["RecursionError"] * 3 + [1800]))

    def test_cpython_test_suite(self):
        """FULL=1 adds the process pools of test_concurrent_futures, which sleep for minutes."""
        if run([PYTHON, "-c", "import test.test_threading"]).returncode != 0:
            self.skipTest("libpython3.11-testsuite is not installed")
        pools = [] if os.environ.get("FULL") else ["-i", "*ProcessPool*", "-i", "*Process*Test*"]
        suites = ["test_thread", "test_threading", "test_concurrent_futures"]

        def outcomes(wrap, limits):
            command = [PYTHON, "-m", "test", "-v", *pools, *suites]
            result = run(wrap(command), limits=limits, timeout=900, stderr=subprocess.STDOUT, cwd=self.folder)
            prefixes = ("Ran ", "OK", "FAIL", "ERROR")
            return [line.split(" in ")[0] for line in result.stdout.splitlines() if line.startswith(prefixes)]

        with ThreadPoolExecutor() as pool:
            stock, calm, tight = pool.map(outcomes, [list, governed, governed], [None, None, {"-v": 400000}])
        self.assertGreaterEqual(len(stock), 2 * len(suites))
        self.assertEqual(calm, stock)
        self.assertEqual(tight, stock)


if __name__ == "__main__":
    main()
