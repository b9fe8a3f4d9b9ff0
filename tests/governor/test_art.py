"""Real 32-bit ART under `headroom run`. FULL=1 repeats the storm at full size, which takes minutes."""

import os
import unittest

from governed import STACKS_ONLY, fields, headroom_lines, run_java
from harness import ART_VERSIONS, main

FULL_STORM, SMALL_STORM = 1600, 2560  # megabytes of ballast
REFUSED = "pthread_create (1040KB stack) failed"


def other_than_overflows(result):
    return [line for line in headroom_lines(result) if "overflowed" not in line]


class Art(unittest.TestCase):
    def check_storm(self, version, flags, ballast):
        result = run_java(version, [*flags, "Storm", ballast, 20000], options=STACKS_ONLY)
        seen = fields(result)
        self.assertIn(REFUSED, seen["ending"])
        self.assertEqual(seen["uncaught"], 0)
        self.assertLess(seen["storm_depth"], seen["calm_depth"] / 4)
        self.assertGreater(seen["later_depth"], seen["calm_depth"] * 0.99)
        self.assertLess(seen["kb_after"], seen["kb_before"] + 20 * 1024)  # the pool, and the JIT's arenas
        self.assertEqual(len(other_than_overflows(result)), 1)
        self.assertIn("'pool-#-thread-#'", headroom_lines(result)[0])
        return seen["threads"]

    def test_full_storm(self):
        for version in ART_VERSIONS:
            with self.subTest(version=version):
                self.assertGreater(self.check_storm(version, [], FULL_STORM), 5000)

    def test_storm_ends_cleanly_20_times_of_20(self):
        """Half in compiled code and half in the interpreter, on each version."""
        full = os.environ.get("FULL")
        for run in range(40 if full else 20):
            version, flags = ART_VERSIONS[run % 2], ["-Xint"] * (run // 2 % 2)
            with self.subTest(run=run, version=version, flags=flags):
                self.check_storm(version, flags, FULL_STORM if full else SMALL_STORM + 100 * len(flags))

    def test_calm_depth_is_unchanged(self):
        arguments = ["-Xint", "Named", "default", "explicit:300"]
        for version in ART_VERSIONS:
            governed = run_java(version, arguments, options=[])
            self.assertEqual(fields(governed), fields(run_java(version, arguments)))
            self.assertEqual(headroom_lines(governed), [])

    def test_loading_a_library_leaves_the_guard_page_of_art_alone(self):
        """ART 10's rig has executable stacks, and Storm loads its library while threads wait."""
        seen = fields(run_java(10, ["Storm", 0, 50], options=[]))
        self.assertEqual(seen["bystander_depth"], seen["calm_depth"])

    def test_small_family_keeps_its_depth(self):
        for version in ART_VERSIONS:
            seen = fields(run_java(version, ["-Xint", "Storm", SMALL_STORM, 500], options=STACKS_ONLY))
            self.assertEqual(seen["ending"], "limit")
            self.assertEqual(seen["bystander_depth"], seen["calm_depth"])
            self.assertLess(seen["storm_depth"], seen["calm_depth"] * 0.6)

    def test_threads_wake_recurse_and_exit_during_trims(self):
        for version in ART_VERSIONS:
            result = run_java(version, ["Churn", 2600, 2], options=STACKS_ONLY)
            self.assertEqual(fields(result), {"unfinished": 0, "wrong": 0})
            self.assertEqual(len(other_than_overflows(result)), 1)

    def test_fixed_size_and_rules_by_full_name(self):
        names = ["plain", "com.example.very.long.name.kept", "sized-12", "explicit:1"]
        options = ["--stack-size", "256K", "--rule", "com.example.*=keep", "--rule", "sized-#=512K"]
        for version in ART_VERSIONS:
            stock = fields(run_java(version, ["-Xint", "Named", *names]))
            fixed = fields(run_java(version, ["-Xint", "Named", *names], options=options))
            shares = [fixed[name] / stock[name] for name in stock]
            for share, kilobytes in zip(shares, [256, 1040, 512, 1040], strict=True):
                self.assertAlmostEqual(share, kilobytes / 1040, delta=0.03)

    def test_observing_changes_nothing(self):
        result = run_java(10, ["Storm", SMALL_STORM, 20000, "count"], options=["--observe", *STACKS_ONLY])
        self.assertLess(fields(result)["threads"], 250)
        self.assertRegex(headroom_lines(result)[0], "would have trimmed .* 'pool-#-thread-#'")


if __name__ == "__main__":
    main()
