"""Real programs are made to fail, and what they leave behind is explained."""

import contextlib
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

import harness
from explaining import MARKUP, Case
from heap_cases import run_heap

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "dex"))
import real_art  # noqa: E402
from test_dex_art import ITEM, MAIN, PRICE  # noqa: E402

CLASSES = harness.BUILD / "explain-classes"
SMALL_JVM = ["-Xmx32m", "-XX:CompressedClassSpaceSize=32m", "-XX:ReservedCodeCacheSize=32m",
             "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1"]
TASKS = 60


def setUpModule():
    harness.run(["javac", "-d", CLASSES, HERE / "Fail.java"], check=True)


def under_task_limit():
    """Root is above RLIMIT_NPROC, so it becomes an idle user who may still read the build."""
    if os.geteuid() == 0:
        return ["setpriv", "--reuid=games", "--regid=games", "--clear-groups", "--securebits=+no_setuid_fixup",
                "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search", "prlimit", f"--nproc={TASKS}"]
    own = 0
    for task in Path("/proc").glob("[0-9]*/task/*"):
        with contextlib.suppress(OSError):
            own += task.stat().st_uid == os.getuid()
    return ["prlimit", f"--nproc={own + TASKS}"]


class Real(Case):
    def output(self, command, **options):
        return harness.run(command, stderr=subprocess.STDOUT, cwd=self.folder, **options).stdout

    def with_proc_files(self, command, **options):
        """The output of a command that saves its files from /proc, and those files."""
        self.folder.chmod(0o777)
        with harness.storm():
            log = self.output([*command, self.folder], **options)
        return log, *(self.folder / name for name in ("maps", "status", "limits"))

    def assert_open(self, cause, log):
        """These runtimes' words alone do not decide, and must not be said to."""
        self.assertIn(cause, self.assert_cause("undecided", log)["candidates"])

    def deadlock_dump(self, command, last_words, **options):
        log = self.folder / "dump"
        with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out, **options) as process:
            try:
                for words in ("ready", last_words):
                    deadline = time.monotonic() + 50
                    while words not in log.read_text(errors="replace"):
                        self.assertLess(time.monotonic(), deadline, log.read_text(errors="replace"))
                        time.sleep(0.05)
                    if words == "ready":
                        process.send_signal(signal.SIGQUIT)
            finally:
                process.kill()
        return log.read_text(errors="replace")

    def assert_fails_deadlock(self, dump):
        self.assert_deadlock(self.explain(dump), ["left", MARKUP], behind=["behind"], waiting=["patient"])


class Art10(Real):
    VERSION = 10

    def fail_by(self, how, *options):
        art = harness.Art(self.VERSION)
        return [art.dalvikvm, *options, "-cp", art.dex(HERE / "Fail.java"), "Fail", how]

    def test_out_of_addresses(self):
        log, *proc = self.with_proc_files(self.fail_by("threads", "-Xmx512m"), env={"ART_UNDER": "setarch i686 -3"})
        self.assert_cause("address-space", log, certain=True)
        result = self.assert_cause("address-space", log, *proc, certain=True)
        used = result["address_space"]["used"]
        self.assertGreater(used["stacks"], 1 << 30)
        self.assertGreater(result["address_space"]["recoverable"]["trim"], used["stacks"] * 0.8)
        self.assertEqual(result["headroom"]["helps"], "yes")

    def test_under_a_task_limit(self):
        log, *proc = self.with_proc_files([*under_task_limit(), *self.fail_by("threads")])
        self.assert_open("task-limit", log)  # on Linux, ulimit -v could be the cause too
        self.assertEqual(self.assert_cause("task-limit", log, *proc)["headroom"]["helps"], "no")

    def test_stack_overflow(self):
        self.assert_cause("stack-overflow", self.output(self.fail_by("overflow"), limits={"-s": 512}), certain=True)

    def test_java_heap(self):
        self.assert_cause("java-heap", self.output(self.fail_by("heap", "-Xmx32m")), certain=True)

    def test_deadlock(self):
        env = {**os.environ, "ANDROID_LOG_TAGS": "*:i"}
        self.assert_fails_deadlock(self.deadlock_dump(self.fail_by("deadlock"), "----- end", env=env))


class Art14(Art10):
    VERSION = 14


class CrossedDex(Real):
    def test_a_hot_fix_on_art_10(self):
        device = real_art.Device(10)
        host, patch = (real_art.write_sources(self.folder / name, [MAIN, ITEM, PRICE.replace("TOTAL", "1")],
                                              compile_only=left_out)
                       for name, left_out in (("host", []), ("patch", ["app/Item", "app/Main"])))
        real_art.build([host, patch])
        device.compile(host, device.train(host))
        result = self.assert_cause("crossed-dex", device.run("child-first", host, patch).stderr, certain=True)
        self.assertIn("lib.Price is a duplicate class", result["verdict"])
        self.assertIn(f"headroom dexcheck {host} {patch}", result["advice"][0])


class HotSpot(Real):
    def fail_by(self, how):
        return ["java", *SMALL_JVM, "-cp", CLASSES, "Fail", how]

    def test_out_of_addresses(self):
        log, *proc = self.with_proc_files(self.fail_by("threads"), limits={"-v": 1000000}, env={"MALLOC_ARENA_MAX": 1})
        self.assert_open("address-space", log)
        self.assert_cause("address-space", log, *proc, certain=True)

    def test_out_of_addresses_in_an_hs_err_file(self):
        command = ["java", *SMALL_JVM, "-XX:+UnlockDiagnosticVMOptions", "-XX:-CreateCoredumpOnCrash",
                   "-XX:AbortVMOnException=java.lang.OutOfMemoryError", "-cp", CLASSES, "Fail", "threads"]
        self.with_proc_files(command, limits={"-v": 1000000}, env={"MALLOC_ARENA_MAX": 1})
        (hs_err,) = self.folder.glob("hs_err*")
        result = self.assert_cause("address-space", hs_err, certain=True)
        self.assertEqual(result["threads"]["families"][0]["name"], "push-#")

    def test_under_a_task_limit(self):
        log, *proc = self.with_proc_files([*under_task_limit(), *self.fail_by("threads")])
        self.assert_open("task-limit", log)
        self.assert_cause("task-limit", log, *proc)

    def test_under_seccomp(self):
        log = self.output([harness.program("exhaust"), "filtered", *self.fail_by("heap")])
        self.assert_cause("seccomp", log, *self.folder.glob("hs_err*"), certain=True)

    def test_stack_overflow(self):
        self.assert_cause("stack-overflow", self.output(self.fail_by("overflow")), certain=True)

    def test_java_heap(self):
        self.assert_cause("java-heap", self.output(self.fail_by("heap")), certain=True)

    def test_deadlock(self):
        dump = self.deadlock_dump(self.fail_by("deadlock"), "Found 1 deadlock")
        self.assert_fails_deadlock(dump)
        self.assert_fails_deadlock(dump[:dump.index("Found one")])


class Native(Real):
    def test_python_under_ulimit_v(self):
        log, *proc = self.with_proc_files([sys.executable, HERE / "threads.py"], limits={"-v": 1500000, "-s": 8192})
        self.assert_open("address-space", log)
        used = self.assert_cause("address-space", log, *proc, certain=True)["address_space"]["used"]
        self.assertGreater(used["arenas"], 0)
        self.assertGreater(used["arenas"] + used["stacks"], 1300 << 20)

    def exhaust(self, how, bits):
        return self.output([harness.program("exhaust", bits), how], limits={"-s": 8192})

    def test_a_fragmented_32_bit_process(self):
        space = self.assert_cause("fragmentation", self.exhaust("fragment", 32), certain=True)["address_space"]
        self.assertGreater(space["free"], 1 << 30)

    def test_a_full_32_bit_process(self):
        self.assert_cause("address-space", self.exhaust("threads", 32), certain=True)

    def test_under_ulimit_d(self):
        log = self.output([harness.program("exhaust"), "threads"], limits={"-s": 8192, "-d": 100000})
        self.assert_cause("commit-limit", log, certain=True)

    def test_the_mapping_count(self):
        limit = int(Path("/proc/sys/vm/max_map_count").read_text())
        if limit > 270000:
            raise unittest.SkipTest("vm.max_map_count is too high to reach")
        self.assert_cause("map-count", self.exhaust("mappings", 64), f"vm.max_map_count = {limit}", certain=True)

    def test_a_healthy_process(self):
        for bits in (32, 64):
            self.assertFalse(self.assert_cause("none", self.exhaust("nothing", bits))["partial"])


class Governed(Real):
    def governed(self, *options, under=(), bits=32):
        command = [*under, harness.HEADROOM, "run", *options, "--", harness.program("exhaust", bits), "threads"]
        with harness.storm():
            return self.output(command, limits={"-s": 8192})

    def own_lines(self, output):
        return "".join(line for line in output.splitlines(True) if line.startswith("headroom: "))

    def test_the_line_of_a_rescue(self):
        result = self.assert_cause("address-space", self.own_lines(self.governed()), certain=True)
        self.assertIn("Headroom made room", result["verdict"])

    def test_the_lines_of_a_refusal(self):
        for option in ("--no-elastic", "--observe"):
            result = self.assert_cause("address-space", self.own_lines(self.governed(option)), certain=True)
            self.assertNotIn("made room", result["verdict"])
        self.assert_cause("task-limit", self.own_lines(self.governed(under=under_task_limit())), certain=True)

    def test_a_task_limit_after_a_rescue(self):
        under = [*under_task_limit(), f"--as={200 << 20}"]
        result = self.assert_cause("task-limit", self.governed(under=under), certain=True)
        self.assertIn("Headroom made room", result["others"][0]["verdict"])

    def test_the_line_of_a_shrunk_stack_that_overflowed(self):
        log = self.output([harness.HEADROOM, "run", "--stack-size", "256K", "--profile", "profile", "--",
                           harness.program("diver"), "deep=700"], limits={"-s": 1040})
        result = self.assert_cause("stack-overflow", log, certain=True)
        self.assertIn("256 KB, which Headroom had made smaller", result["verdict"])
        self.assertIn("--rule", result["advice"][0])

    def test_the_lines_of_the_heap_rung(self):
        lines = run_heap(10, "Cases", "burst")["said"].splitlines()
        self.assertIn("Headroom made room", self.assert_cause("address-space", lines[0], certain=True)["verdict"])
        self.assertNotIn("made room", self.assert_cause("address-space", "\n".join(lines), certain=True)["verdict"])
        full = self.assert_cause("java-heap", lines[0] + "\nOutOfMemoryError: Failed to allocate a 48 byte "
                                 "allocation with 0 free bytes and 0B until OOM")
        self.assertIn("--heap-floor", full["advice"][0])

    def report(self, *options, **arguments):
        self.governed("--report", "report.json", *options, **arguments)
        return self.folder / "report.json"

    def test_the_report_of_a_rescue(self):
        result = self.assert_cause("address-space", self.report(), certain=True)
        self.assertIn("Headroom made room", result["verdict"])
        self.assertLessEqual({"pressure", "trim"}, {moment["event"] for moment in result["timeline"]})
        self.assertEqual(result["threads"]["families"][0]["count"], 2000)

    def test_the_report_of_a_refusal(self):
        result = self.assert_cause("address-space", self.report("--no-elastic"), certain=True)
        self.assertNotIn("made room", str(result))

    def test_the_report_of_a_task_limit(self):
        self.folder.chmod(0o777)
        self.assertEqual(self.assert_cause("task-limit", self.report(under=under_task_limit()))["others"], [])

    def test_the_report_of_a_storm_that_fits(self):
        self.assert_cause("none", self.report(bits=64))


if __name__ == "__main__":
    harness.main()
