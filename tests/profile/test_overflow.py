"""An overflow of a shrunk stack is recorded and said, and does not happen again."""

import itertools
import shutil
import signal
from pathlib import Path

import harness
from governed import JAVA, fields, governed, headroom_lines
from harness import ART_VERSIONS, Art, program, run
from learning import FIXED, STACK_KB, ProfileTest, facts

BITS = (32, 64)
SEGV = -signal.SIGSEGV


def blames(result):
    return [line for line in headroom_lines(result) if "overflowed" in line]


class Java(ProfileTest):
    def test_swallowed_error_happens_once(self):
        modes = {"interpreted": (["-Xint"], []), "compiled": ([], ["warm"])}
        for version, mode in self.each(itertools.product(ART_VERSIONS, modes)):
            with self.subTest(version=version, mode=mode):
                flags, warm = modes[mode]
                first = self.java(version, *warm, "deep=700", "other", options=FIXED, flags=flags)
                self.assertEqual(fields(first)["deep"], "overflowed")
                (line,) = headroom_lines(first)
                self.assertRegex(line, r"'deep-1'.* 1040K to 256K.*--rule 'deep-#=keep'")
                self.assertEqual([(f["name"], f["overflow_kb"]) for f in self.overflows()], [("deep-#", 256)])

                second = self.java(version, *warm, "deep=700", "other", options=FIXED, flags=flags)
                seen = fields(second)
                self.assertEqual((seen["deep"], seen["deep_stack_kb"], seen["other_stack_kb"]), ("returned", 1040, 256))
                self.assertEqual(headroom_lines(second), [])

    def test_next_thread_has_its_full_stack(self):
        result = self.java(ART_VERSIONS[0], "deep=700", "deep=700", options=FIXED)
        self.assertEqual([line for line in result.stdout.split() if line.startswith("deep=")],
                         ["deep=overflowed", "deep=returned"])

    def test_runaway_is_not_blamed_and_pins_nothing(self):
        for version, flags in self.each(itertools.product(ART_VERSIONS, (["-Xint"], []))):
            with self.subTest(version=version, flags=flags):
                result = self.java(version, "deep=40", "deep=9000", flags=flags)
                self.assertEqual((fields(result)["deep"], headroom_lines(result)), ("overflowed", []))
                family = self.family("deep-#")
                self.assertEqual((family["runaway"], self.overflows()), (1, []))
                self.assertLess(family["peak_kb"], 128)
        self.assertEqual(fields(self.java(version, "deep", options=FIXED))["deep_stack_kb"], 256)

    def test_overflow_of_a_live_trimmed_stack(self):
        for version in self.each(ART_VERSIONS):
            with self.subTest(version=version):
                art = Art(version)
                command = [art.dalvikvm, "-Xmx512m", "-Xint", "-cp", art.dex(*sorted(JAVA.glob("*.java"))), "Storm", 2500, 400]
                result = run(governed(command, "--profile", self.profile, "--no-heap"), check=True,
                             env={"LD_LIBRARY_PATH": art.jni_library("space", JAVA / "space.c")})
                self.assertEqual(len(blames(result)), 1, result.stderr)
                self.assertEqual([fact["name"] for fact in self.overflows()], ["pool-#-thread-#"])


class Native(ProfileTest):
    def assert_learns(self, *steps, options=FIXED, bits=64):
        """Returns the first run."""
        first = self.native(*steps, options=options, bits=bits)
        self.assertEqual((first.returncode, len(blames(first)), len(self.overflows())), (SEGV, 1, 1), first)
        second = self.native(*steps, options=options, bits=bits, check=True)
        self.assertEqual(blames(second), [])
        return first, second

    def test_dies_once(self):
        for bits in self.each(BITS):
            with self.subTest(bits=bits):
                first, second = self.assert_learns("deep=700", "other", bits=bits)
                self.assertRegex(first.stderr, r"'deep-1'.* 1040K to 256K.*--rule 'deep-#=keep'")
                seen = fields(second)
                self.assertEqual((seen["deep_stack_kb"], seen["other_stack_kb"]), (STACK_KB, 256))

    def test_the_rule_in_the_message_exempts_it(self):
        for step in ("deep=700", "quiet=700"):
            with self.subTest(step=step):
                rule = self.native(step, options=FIXED, named=False).stderr.split("'")[-2]
                self.native(step, options=[*FIXED, "--rule", rule], named=False, check=True)

    def test_the_rule_is_for_the_member_that_overflowed(self):
        for name, rule in self.each([("deep-1", "deep-#=keep"), ("", "lib:diver64=keep")]):
            with self.subTest(name=name):
                self.assertIn(f"'{rule}'", self.native(f"namesakes={name}", options=FIXED).stderr)
                self.assertIn(f"'{rule}'", run([harness.HEADROOM, "advise", self.profile]).stdout)
                self.native(f"namesakes={name}", options=[*FIXED, "--rule", rule], named=False, check=True)

    def test_default_profile_is_in_the_state_folder(self):
        for env, folder in [({"XDG_STATE_HOME": self.folder / "state"}, "state"),
                            ({"XDG_STATE_HOME": "", "HOME": self.folder}, ".local/state")]:
            runs = [self.native("deep=700", options=FIXED, named=False, env=env).returncode for _ in range(2)]
            self.assertEqual(runs, [SEGV, 0])
            self.assertEqual(len(list(self.folder.glob(f"{folder}/headroom/diver64-*.profile"))), 1)

    def test_size_by_rule(self):
        for rule in self.each(["lib:diver64=256K", "deep-*=256K"]):
            with self.subTest(rule=rule):
                self.assert_learns("quiet=700" if "lib" in rule else "deep=700", options=["--rule", rule])

    def test_thread_that_blocks_every_signal(self):
        self.assert_learns("block", "deep=700")

    def test_frame_that_jumps_the_guard(self):
        result = self.native("leap", options=FIXED)
        self.assertEqual((result.returncode, len(self.overflows())), (SEGV, 1))

    def test_thread_trimmed_while_it_waited(self):
        for bits, wait in self.each(itertools.product(BITS, ["semaphore", "timed", "read", "sleep", "poll"])):
            with self.subTest(bits=bits, wait=wait):
                first = self.native(f"trimmed={wait}", bits=bits)
                self.assertEqual((first.returncode, fields(first)["disturbed"]), (SEGV, 0), first)
                self.assertEqual(len(self.overflows()), 1)
        self.native("trimmed=semaphore", check=True)

    def test_stack_that_regrows_after_the_fault_carries_on(self):
        seen = fields(self.native("onstack=1", "regrow=late", check=True))
        self.assertEqual((seen["reported"], self.overflows()), (signal.SIGSEGV, []))
        self.assertGreaterEqual(seen["regrown_used"], 700 * 1024)

    def test_wait_that_cannot_be_resumed_is_left_alone(self):
        self.assertEqual(fields(self.native("trimmed=select"))["disturbed"], 0)

    def test_crash_reporter_still_sees_it(self):
        orders = [("reporter",), ("other", "reporter"), ("other", "reporter", "other")]
        for order in self.each(orders):
            with self.subTest(order=order):
                first, _ = self.assert_learns(*order, "deep=700")
                self.assertEqual(first.stdout.count(f"reported={signal.SIGSEGV:d}"), 1)

    def test_caught_overflow_and_the_next_thread(self):
        result = self.native("catcher", "caught=700", "caught=700", options=FIXED, check=True)
        self.assertEqual(result.stdout.split(), ["caught_stack_kb=256", f"caught_stack_kb={STACK_KB}"])
        self.assertEqual([fact["kind"] for fact in facts(self.profile)], ["family"])

    def test_handler_without_a_signal_stack_keeps_the_threads(self):
        for bits in BITS:
            self.native("mender", "wild", "wild", options=FIXED, bits=bits, check=True)

    def test_handler_that_asks_for_a_signal_stack_has_room(self):
        cases = {"trimmed": (["onstack=60", "gather", "squeeze"], ()),
                 "set after the trim": (["gather", "squeeze", "onstack=60"], ()),
                 "fixed": (["onstack=60", "gather"], FIXED),
                 "set after the start": (["gather", "onstack=60"], FIXED),
                 "set during a timed wait": (["gather=sleep", "onstack=60"], FIXED),
                 "set after a trim in one": (["gather=sleep", "squeeze", "onstack=60", "poke"], ())}
        for bits, case in self.each(itertools.product(BITS, cases)):
            with self.subTest(bits=bits, case=case):
                steps, options = cases[case]
                result = self.native(*steps, "poke", options=options, bits=bits, check=True)
                self.assertEqual(fields(result)["spoiled"], 0)

    def test_signal_stack_that_cannot_be_used_takes_no_addresses(self):
        for wait in self.each(["own", "select"]):
            with self.subTest(wait=wait):
                plain, handled = (fields(self.native(*steps, f"gather={wait}", "exhaust", named=False, check=True))
                                  for steps in ([], ["onstack=1"]))
                self.assertAlmostEqual(handled["mappings"], plain["mappings"], delta=3)

    def test_late_handler_does_not_wait_for_threads_that_are_exiting(self):
        """Such a thread cannot answer, and patience lasts a second. A busy machine may be as slow."""
        waits = [fields(self.native("scatter", options=FIXED, check=True))["whole_seconds"] for _ in self.each(range(20))]
        self.assertGreaterEqual(waits.count(0), 18, waits)

    def test_late_handler_through_libjsig(self):
        """A launcher may put it in front, and it holds a lock while it calls on."""
        libjsig = Path(shutil.which("java")).resolve().parents[1] / "lib/libjsig.so"
        launcher = ["sh", "-c", f'LD_PRELOAD="{libjsig}:$LD_PRELOAD" exec "$@"', "sh"]
        command = [*launcher, program("diver", 64), "gather", "onstack=60", "poke"]
        result = run(governed(command, *FIXED, "--profile", self.profile), check=True, timeout=30)
        self.assertEqual(fields(result)["spoiled"], 0)

    def test_handler_that_outgrows_the_signal_stack_dies_once(self):
        for steps in self.each([("onstack=150", "gather"), ("gather", "onstack=150")]):
            first, _ = self.assert_learns(*steps, "poke")
            self.assertRegex(first.stderr, "1040K to 9.K")

    def test_signal_stack_is_small_without_such_a_handler(self):
        self.assertEqual(fields(self.native("signals", options=FIXED))["signal_stack_kb"], 15)

    def test_one_shot_handler_has_the_threads_stack_and_one_shot(self):
        for bits in self.each(BITS):
            result = self.native("mender=once", "wild", "other", "wild", options=FIXED, bits=bits)
            self.assertEqual((result.returncode, fields(result)), (SEGV, {"other_stack_kb": 256}))

    def test_other_faults_are_not_blamed(self):
        result = self.native("other", "save", "wild", options=FIXED)
        self.assertEqual((result.returncode, blames(result), self.overflows()), (SEGV, [], []))

    def test_runaway_is_not_blamed_and_pins_nothing(self):
        result = self.native("other", "save", "deep=9000")
        self.assertEqual((result.returncode, result.stderr, self.overflows()), (SEGV, "", []))
        self.native("catcher", "caught=9000", check=True)
        self.assertEqual(self.overflows(), [])
        self.assertEqual(fields(self.native("caught=8", options=FIXED))["caught_stack_kb"], 256)

    def test_calm_leaves_signals_and_the_disk_alone(self):
        for bits in BITS:
            stock = run([program("diver", bits), "signals"], check=True).stdout
            calm = self.native("deep=700", "signals", named=False, bits=bits, env={"XDG_STATE_HOME": self.folder})
            self.assertTrue(calm.stdout.endswith(stock) and calm.stderr == "", calm)
            self.assertEqual(list(self.folder.iterdir()), [])
        self.assertEqual(self.native("signals", bits=bits).stdout, stock)


if __name__ == "__main__":
    harness.main()
