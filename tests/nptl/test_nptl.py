"""glibc's own thread tests, with and without `headroom run`. FULL=1 runs all that suite.py lists."""

import contextlib
import os
import unittest

import suite
from governed import governed
from harness import main, run, storm
from rig import ARCHIVE, FEWER_KEYS, Rig, side_by_side

NAMES = suite.TESTS if os.environ.get("FULL") else suite.QUICK
AT_ONCE = 16  # most of them sleep
# By default a thread with an explicit size keeps libc's stack, and many of these tests have one.
MODES = {"stock": None, "default": [], "every stack ours": ["--rule", "lib:*=elastic"]}


def run_test(rig, name, options):
    command = [f"./tst-{name}", *suite.ARGUMENTS.get(name, [])]
    env = {"LD_LIBRARY_PATH": rig.folder, "TIMEOUTFACTOR": 4}
    with storm() if name in suite.STORMS else contextlib.nullcontext():
        return run(command if options is None else governed(command, *options),
                   env=env, cwd=rig.folder, limits={"-c": 0}, timeout=450)


@unittest.skipUnless(ARCHIVE, "Debian's glibc-source is not installed")
class Nptl(unittest.TestCase):
    def compare(self, bits):
        rig = Rig(bits)
        rig.build(NAMES)
        names = NAMES + [name + FEWER_KEYS for name in NAMES if name in suite.NEED_EVERY_KEY]
        jobs = [(name, mode) for mode in MODES for name in names]
        results = side_by_side(lambda job: run_test(rig, job[0], MODES[job[1]]), jobs, AT_ONCE)
        results = dict(zip(jobs, results))

        # One that fails by itself says that this system differs from what it was written for.
        passed = [name for name in names if results[name, "stock"].returncode == 0]
        print(f"\n{bits}-bit: {len(passed)} of {len(names)} programs pass without Headroom")
        self.assertGreater(len(passed), 0.9 * len(names))
        for (name, mode), result in results.items():
            with self.subTest(name, mode=mode):
                stock = results[name, "stock"]
                if mode == "stock" and name not in passed:
                    self.skipTest(f"ends with {stock.returncode} by itself: {stock.stdout[-200:]}")
                elif mode != "stock" and name in suite.NEED_EVERY_KEY:
                    self.assertIn("key_create failed", result.stdout + result.stderr)
                elif name in passed:
                    self.assertEqual(result.returncode, 0, result.stdout[-2000:] + result.stderr)

    def test_64_bit(self):
        self.compare(64)

    def test_32_bit(self):
        self.compare(32)


if __name__ == "__main__":
    main()
