"""The heap rung on real ART, under `headroom run`."""

import os
import unittest

import harness
from governed import fields, governed, run_java
from heap_cases import run_heap

FLOOR = 192
SPARE = 2 * (512 - FLOOR)
NOISE = 32  # where the libraries land moves a burst by a few blocks


class Heap(unittest.TestCase):
    def on_each_art(self, *arguments, **options):
        """Runs a case of Cases.java, for the body of a for loop to check."""
        for version in harness.ART_VERSIONS:
            self.version = version
            yield run_heap(version, "Cases", *arguments, **options)

    def has(self, seen, **wanted):
        self.assertEqual({name: seen.get(name) for name in wanted}, wanted, (self.version, seen))

    def stock_mb(self, **options):
        return run_heap(self.version, "Cases", "burst", options=None, **options)["mb"]

    def test_calm_keeps_the_whole_heap(self):
        for seen in self.on_each_art("calm", flags=["-Xcheck:jni"]):
            stock = run_heap(self.version, "Cases", "calm", options=None)
            self.has(seen, limit=512, intact="true", said="", own_group=stock["own_group"])

    def test_the_worker_leaves_before_the_vm_ends(self):
        for seen in self.on_each_art("setupCost"):
            self.assertIn("setup_microseconds", seen)
            self.has(seen, workers_at_exit=0)

    def test_a_burst_then_a_full_heap(self):
        for seen in self.on_each_art("burst", 1):
            self.has(seen, limit=FLOOR, after_failure=0, intact="true")
            self.assertAlmostEqual(seen["mb"] - self.stock_mb(), SPARE, delta=NOISE)
            self.assertAlmostEqual(seen["filled"] + 40, FLOOR, delta=16)
            self.assertIn("malloc ran out of address space; released 32M of the Java heap", seen["said"])
            self.assertIn("cannot give enough: its limit may not go below the floor", seen["said"])

    def test_a_lower_floor_meets_twice_the_peak(self):
        for seen in self.on_each_art("burst", options=["--heap-floor", "64M", "--heap-step", "128M"]):
            self.assertTrue(80 <= seen["limit"] <= 100, seen)
            self.assertIn("released 128M", seen["said"])
            self.assertIn("twice its peak use", seen["said"])

    def test_a_past_peak_counts(self):
        for seen in self.on_each_art("pastPeak"):
            # 130 MB were live. The peak also holds whatever garbage there was at the time.
            self.assertGreaterEqual(seen["peak"], 125, seen)
            self.assertIn(seen["limit"] - 2 * seen["peak"], range(-1, 21), seen)

    def test_under_an_address_limit(self):
        limits = {"-v": 2000000}
        for seen in self.on_each_art("burst", limits=limits):
            self.assertAlmostEqual(seen["mb"] - self.stock_mb(limits=limits), SPARE, delta=NOISE)

    def test_each_call_takes_one_step_and_a_hopeless_one_none(self):
        for seen in self.on_each_art("eachCall"):
            self.has(seen, got0="true", limit0=496, got1="true", limit1=480, got2="true", limit2=464,
                     critical="true", array=20, too_large="false", limit=seen["limit_then"])

    def test_a_clamp_for_a_large_array_leaves_room_for_it(self):
        for seen in self.on_each_art("hugeArray", 400):
            self.has(seen, limit=512, intact="true")
        for seen in self.on_each_art("hugeArray", 100):
            self.has(seen, limit=448, intact="true")

    def test_a_caller_that_has_stopped_the_vm_is_refused_and_not_hung(self):
        for seen in self.on_each_art("suspended"):
            self.has(seen, suspended="false", afterwards="true")
            self.assertIn("did not answer in time", seen["said"])

    def test_a_forked_child_leaves_the_heap_alone(self):
        for seen in self.on_each_art("forked"):
            self.has(seen, child="false", limit_then=512, parent="true")

    def test_crowded_and_high_regions_are_refused(self):
        in_use = "the rest is in use, or needed by the collector"
        for seen in self.on_each_art("highRegions", options=["--heap-floor", "16M"], flags=["-Xms100m"]):
            self.has(seen, crowded=in_use, high=in_use, intact="true")
            self.assertTrue(seen["limit_crowded"] >= 100 > seen["limit_high"] >= 50 > seen["limit"], seen)

    def test_after_another_library_has_clamped(self):
        for seen in self.on_each_art("rivalFirst", 649):
            self.has(seen, rival=649, limit=FLOOR, intact="true")
        for seen in self.on_each_art("rivalFirst", 300):
            self.has(seen, rival=300, limit=512, intact="true")

    def test_a_clamp_that_frees_nothing_is_undone(self):
        self.version = 14
        compacting = {"flags": ["-Xgc:CMC"], "env": {"ART_IMAGE": 0}}
        for seen in run_heap(14, "Cases", "burst", **compacting), *self.on_each_art("android8"):
            self.has(seen, limit=512, intact="true")
            self.assertIn("cannot give enough: this ART's clamp frees nothing", seen["said"])
            self.assertNotIn("released", seen["said"])

    def test_cutting_as_for_android_8(self):
        self.version = 10
        seen = run_heap(10, "Cases", "android8", 1, options=["--heap-android8"])
        self.has(seen, limit=FLOOR, intact="true")
        self.assertAlmostEqual(seen["mb"] - self.stock_mb(), SPARE, delta=NOISE)
        # 14's bitmap is not where Android 8's is, so the edit is refused, unless a pointer happens to
        # lead to a neighbour of the bitmap.
        self.version = 14
        seen = run_heap(14, "Cases", "android8", options=["--heap-android8"])
        self.has(seen, intact="true")
        self.assertIn(seen["limit"], (512, FLOOR))

    def test_a_manual_shrink_and_the_sizes(self):
        for seen in self.on_each_art("manual", 256, flags=["-Xms400m"]):
            self.has(seen, result="null", limit=256, total=256, heap_limit=256, reserved=512, spare=128, space=4096)
            self.assertAlmostEqual(seen["freed"], 512, delta=4)
            self.assertAlmostEqual(seen["mapped"], seen["really_mapped"], delta=4)
        for seen in self.on_each_art("manual", 512, options=["--heap-limit", "300M"]):
            self.has(seen, result="null", limit=300, reserved=600)

    def test_what_lies_above_the_growth_limit_costs_nothing(self):
        for seen in self.on_each_art("manual", 100, flags=["-XX:HeapGrowthLimit=128m"]):
            self.has(seen, limit=128, reserved=256)
            self.assertIn("floor", seen["result"])

    def test_the_threshold_is_a_share_of_the_real_space(self):
        for size, env in (4096, {}), (3072, {"ART_UNDER": "setarch i686 -3"}):
            for seen in self.on_each_art("grow", int(size * 0.76) + 100, options=["--threshold", "76%"], env=env):
                self.assertTrue(size * 0.76 - 48 < seen["mapped"] < size * 0.76 + 8, seen)
                self.assertIn("passed the threshold", seen["said"])
        for seen in self.on_each_art("grow", 3600):
            self.has(seen, limit=512, said="")

    def test_off_and_observing(self):
        for seen in self.on_each_art("burst", options=["--no-heap"]):
            self.has(seen, limit=512)
        for seen in self.on_each_art("burst", options=["--observe", "--heap-limit", "256M"]):
            self.has(seen, limit=512)
            self.assertIn("would have released 32M of the Java heap", seen["said"])

    def test_forms_of_a_share(self):
        for good in "76", "76%", "0.76", "0.8", " 76 % ", "76%\r\n", "0":
            harness.run(governed(["true"], "--threshold", good), check=True)
        for bad in "", "100", "-5", "76.5", "0.765", "0.5%", "76M", "%":
            result = harness.run(governed(["true"], "--threshold", bad))
            self.assertEqual(result.returncode, 2, bad)
            self.assertIn("a whole percentage below 100", result.stderr)

    def test_a_storm_takes_the_stacks_first(self):
        for most, clamped in (700, False), (2200, True):
            result = run_java(10, ["-Xint", "Storm", 2500, most, "count"], options=[])
            self.assertEqual(fields(result)["threads"], most)
            self.assertIn("trimmed unused stack", result.stderr)
            self.assertEqual("of the Java heap" in result.stderr, clamped)

    def test_a_storm_ends_at_the_floor_with_an_error_that_is_caught(self):
        result = run_java(14, ["Storm", 2560, 20000, "count"], options=[])
        self.assertIn("pthread_create (1040KB stack) failed", fields(result)["ending"])
        self.assertIn("may not go below the floor", result.stderr)

    def test_clamps_against_busy_threads(self):
        """HEAP_RUNS=200 runs the whole sweep."""
        clamps = 0
        runs = int(os.environ.get("HEAP_RUNS", 5))
        for seed in range(runs):
            by_hand = seed % 5 == 4
            version = 10 if by_hand else harness.ART_VERSIONS[seed % 2]
            with self.subTest(seed=seed, art=version):
                seen = run_heap(version, "Stress", seed, *["android8"] * by_hand,
                                options=["--heap-floor", "16M", *["--heap-android8"] * by_hand])
                clamps += seen["clamps"]
        print(f"{clamps} clamps in {runs} runs")
        self.assertGreater(clamps, 4 * runs)


if __name__ == "__main__":
    harness.main()
