"""arm_guest.py [GLOB...]: what runs in arm_kernel.py's machine: the unit tests, and the end-to-end tests of C programs.

Those were written for x86, with both word sizes. Here the ARM build of a program stands for both.
"""

import shutil
import sys
import unittest
from fnmatch import fnmatch

import arm
from governed import fields, governed
from harness import BUILD, ROOT, program, run

sys.path += [str(ROOT / "tests" / area) for area in ("governor", "inspect", "profile")]
import test_deadlocks
import test_doctor
import test_elastic
import test_governed
import test_high_water
import test_overflow
import test_pthreads
import test_run
import test_threads
from subjects import ask, eventually, started

BORROWED = [test_overflow.Native, test_high_water.Native, test_run.Options, test_threads.Threads,
            test_deadlocks.Deadlocks, test_governed.Governed]
SKIPS = {
    "*musl*": "musl is not built for ARM",
    "*_in_another_pid_namespace": "it runs a musl program too",
    "*_states_timeouts_and_stacks": "it runs musl and 64-bit programs too; see test_states",
    "*_art_*": "ART is not built for ARM",
    "*_java_*": "ART is not built for ARM",
    "*_creators_trims_and_leaks_from_outside": "the machine has no addr2line",
    "*_a_process_that_exits_midway": "it needs a second processor",
}


class Arm(arm.Cases):
    def check_cases(self, name, check):
        self.check_each(run([program(name, 32), "--list"], check=True).stdout.split(), check)

    def test_units(self):
        self.check_units(BUILD, lambda unit: run([unit]))

    def test_elastic(self):
        self.check_cases("elastic", lambda case: run(governed([program("elastic", 32), case]),
                                                     limits=test_elastic.STACKS, check=True))

    def test_pthreads_in_calm_and_under_pressure(self):
        compare = test_pthreads.Pthreads().compare
        for name in ("pthreads", "pthreads_big_tls"):
            self.check_cases(name, lambda case: compare(name, 32, case))
        compare("pthreads_time64_", 32, "timed_joins")

    def test_canaries_in_freed_ranges_stay_whole(self):
        seen = fields(run(governed([program("canaries", 32), 3]), limits=test_elastic.STACKS, check=True))
        self.assertGreater(seen["trims"], 100)

    def test_python_holds_more_threads(self):
        command = [sys.executable, ROOT / "bench/storm.py"]
        stock, ours = (int(run(words, limits={"-v": 300_000, "-s": 8192}, check=True).stdout)
                       for words in (command, governed(command)))
        print(f"{stock} threads without Headroom, {ours} with it")
        self.assertGreater(ours, 2 * stock)  # CPython keeps a high floor

    def test_states(self):
        with started(program("waiters", 32), "acts") as subject:
            seen = eventually(lambda: test_threads.states(ask("threads", subject.pid)), test_threads.STATES.__eq__)
            self.assertEqual(seen, test_threads.STATES)

    def test_doctor_foretells_a_full_space(self):
        test_doctor.Doctor().check("C, default stacks", [program("filler", 32), 4, 0, "none"], "address-space",
                                   "address space", limits={"-s": 8192})


def stand_in_for_x86():
    for path in list(BUILD.glob("programs/*32")):
        if path.is_file():
            shutil.copy(path, path.with_name(path.name.removesuffix("32") + "64"))
    for folder in ("i686", "x86_64"):
        (BUILD / "lib/headroom" / folder).symlink_to("v7l")
    test_deadlocks.GLIBC, test_deadlocks.MUSL, test_deadlocks.SAMPLES = [program("waiters", 32)], [], 20


def chosen_tests(globs):
    for group in (Arm, *BORROWED):
        for name in unittest.defaultTestLoader.getTestCaseNames(group):
            for glob, reason in SKIPS.items():
                if fnmatch(name, glob):
                    setattr(group, name, unittest.skip(reason)(getattr(group, name)))
            if any(fnmatch(name, glob) for glob in globs):
                yield group(name)


if __name__ == "__main__":
    stand_in_for_x86()
    result = unittest.TextTestRunner(verbosity=2).run(unittest.TestSuite(chosen_tests(sys.argv[1:] or ["*"])))
    sys.exit(0 if result.testsRun and result.wasSuccessful() else 1)
