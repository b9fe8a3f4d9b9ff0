"""Fails Headroom's own system calls in turn: a program still does what it does without Headroom.

Each call is failed alone, and together with all later ones of its kind. By default a few calls of
each kind are chosen. `FAULTS=all ctest --preset test -V -R test_faults` takes every one, and adds
the cases of tests/governor/pthreads.c and a storm on ART.
"""

import collections
import os
import resource
import tempfile
import unittest

from governed import fields, run_java
from harness import ART_VERSIONS, BUILD, main, program, run

EVERY_CALL = os.environ.get("FAULTS") == "all"
RUN_OUT = ("mmap", "mprotect", "munmap", "openat")  # these really do go on failing
NO_END = 1 << 30
# Cases of pthreads.c that are known to differ when calls of one kind fail.
KNOWN = {
    ("attributes", "mmap"): "a call that libc refuses with EINVAL is refused with EAGAIN",
    ("attributes", "mprotect"): "a call that libc refuses with EINVAL is refused with EAGAIN",
    ("executable_stacks", "mprotect"): "libc would fail the dlopen, which is too late for Headroom",
    ("forks", "getpid"): "a fork is known by its new process id, and no kernel refuses getpid",
}
totals = collections.Counter()
kinds_failed = set()


def noted(result, verb):
    return [line.split()[1] for line in result.stderr.splitlines() if line.startswith(verb + " ")]


def tally(result):
    """Adds a run to the totals. Returns whether it got as far as its fault."""
    failed = noted(result, "failed")
    kinds_failed.update(failed)
    totals.update({"runs": 1, "runs with a failure": bool(failed)})
    return bool(failed)


def faults_for(calls, every):
    """(name, first, last) for each fault to try, given the calls of an undisturbed run."""
    for name, count in collections.Counter(calls).items():
        yield name, 1, NO_END
        for nth in range(1, count + 1) if every else sorted({1, (count + 1) // 2, count}):
            yield name, nth, nth
            if 1 < nth < count and (every or name in RUN_OUT):
                yield name, nth, NO_END


def outcome(result):
    """The exit status, and the lines that are not counts."""
    return result.returncode, [line for line in result.stdout.splitlines() if "=" not in line]


class Faults(unittest.TestCase):
    def sweep(self, name, bits, case, *, every=EVERY_CALL, env=None, stack_kb=1040):
        resource.setrlimit(resource.RLIMIT_STACK, (stack_kb << 10, resource.getrlimit(resource.RLIMIT_STACK)[1]))
        command = [program(name, bits), case]
        env = {"MALLOC_ARENA_MAX": 1, **(env or {})}  # so that counts do not depend on timing
        stock = run(command, env=env)
        self.assertNotIn("failed:", stock.stdout)
        env["LD_PRELOAD"] = BUILD / f"programs/failing{bits}.so"
        undisturbed = run(command, env=env)
        self.assertEqual(outcome(undisturbed), outcome(stock))
        for count, least in fields(stock).items():
            self.assertGreater(fields(undisturbed)[count], least, "there was no rescue to disturb")
        calls = noted(undisturbed, "called")
        self.assertIn("mprotect", calls)
        self.assertNotIn("unlisted", calls, "add the new system call to failing.c")
        reached = 0
        for fault in faults_for(calls, every):
            setting = " ".join(map(str, fault))
            with self.subTest(f"FAULT='{setting}' {name}{bits} {case}"):
                if (case, fault[0]) in KNOWN:
                    self.skipTest(KNOWN[case, fault[0]])
                result = run(command, env={**env, "FAULT": setting}, timeout=10)
                reached += tally(result)
                if fault[0] == "sigaction" and result.returncode > 128:
                    result.returncode = 128 - result.returncode  # a handler that cannot step aside exits
                self.assertEqual(outcome(result), outcome(stock))
                for count, least in fields(stock).items():
                    self.assertGreaterEqual(fields(result)[count], least)
        self.assertGreaterEqual(reached, len(set(calls)))

    def test_in_calm(self):
        for bits in (32, 64):
            self.sweep("bystander", bits, "calm")

    def test_under_pressure(self):
        for bits in (32, 64):
            self.sweep("bystander", bits, "threads_run_out")
        for bits in (32, 64) if EVERY_CALL else (32,):
            self.sweep("bystander", bits, "memory_runs_out")

    def test_a_program_that_dies_does_so_by_the_same_signal(self):
        for bits in (32, 64) if EVERY_CALL else (32,):
            for case in ("overflows", "is_killed"):
                self.sweep("bystander", bits, case)

    def test_with_a_report_and_a_profile(self):
        with tempfile.TemporaryDirectory() as folder:
            files = {"HEADROOM_REPORT": f"{folder}/report", "HEADROOM_PROFILE": f"{folder}/profile"}
            self.sweep("bystander", 64, "memory_runs_out", env=files)

    @unittest.skipUnless(EVERY_CALL, "only with FAULTS=all")
    def test_the_pthread_api(self):
        for bits in (32, 64):
            env = {"EXECUTABLE_STACK_LIBRARY": BUILD / f"programs/executable_stack{bits}.so"}
            for case in run([program("pthreads", bits), "--list"], check=True).stdout.split():
                self.sweep("pthreads", bits, case, every=False, env=env, stack_kb=4096)

    @unittest.skipUnless(EVERY_CALL, "only with FAULTS=all")
    def test_java_threads_still_catch_their_overflows(self):
        """ART's guard page is moved by mprotect, so those are the calls to fail."""
        env = {"ART_PRELOAD": BUILD / "programs/failing32.so", "HEADROOM_HEAP": 0}
        arguments = ["-Xint", "Storm", 2660, 160]
        for version in ART_VERSIONS:
            undisturbed = run_java(version, arguments, env=env)
            after_rescue = undisturbed.stderr.partition("trimmed unused stack")[2]
            self.assertIn("called mprotect", after_rescue)
            first = undisturbed.stderr.count("called mprotect") - after_rescue.count("called mprotect")
            for nth in range(first - 10, first + 10):
                with self.subTest(f"FAULT='mprotect {nth} {nth}' ART {version}"):
                    result = run_java(version, arguments, env={**env, "FAULT": f"mprotect {nth} {nth}"})
                    tally(result)
                    self.assertEqual(fields(result)["uncaught"], 0)


def tearDownModule():
    print(dict(totals), "of", len(kinds_failed), "kinds:", *sorted(kinds_failed))


if __name__ == "__main__":
    main()
