"""The switch: backing off after crashes, and the remote one."""

import signal

import harness
from governed import PYTHON, fields, governed, headroom_lines
from harness import program, run
from learning import FIXED, STACK_KB, ProfileTest


class Switch(ProfileTest):
    def stack(self, *steps, options=(), **settings):
        return fields(self.native(*steps, "other", options=[*FIXED, *options], **settings))["other_stack_kb"]

    def crash(self, times, step="abort", options=FIXED):
        for _ in range(times):
            self.assertLess(self.native("other", step, options=options).returncode, 0)

    def test_three_crashes_turn_it_off(self):
        for step, ending in self.each([("abort", signal.SIGABRT), ("wild", signal.SIGSEGV),
                                       (f"terminate={signal.SIGBUS:d}", signal.SIGBUS)]):
            with self.subTest(step=step):
                for _ in range(3):
                    result = self.native("other", step, options=FIXED)
                    self.assertEqual((result.returncode, fields(result)["other_stack_kb"]), (-ending, 256))
                for _ in range(2):
                    result = self.native("other", "other", options=FIXED, check=True)
                    self.assertEqual(fields(result)["other_stack_kb"], STACK_KB)
                    (line,) = headroom_lines(result)
                    self.assertIn("crashed 3 times", line)

    def test_crashes_count_whatever_handler_the_program_has(self):
        for steps in self.each([["mender", "wild", "abort"], ["reporter", "wild"], ["other", "reporter", "other", "wild"]]):
            with self.subTest(steps=steps):
                for _ in range(3):
                    result = self.native("other", *steps, options=FIXED)
                    self.assertEqual((result.returncode < 0, fields(result)["other_stack_kb"]), (True, 256))
                self.assertEqual(self.stack(), STACK_KB)

    def test_scripts_of_one_interpreter_are_apart(self):
        for name in "ab":
            (self.folder / f"{name}.py").write_text("import threading; threading.Thread().start()")

        def is_off(*arguments, options=()):
            return "only observing" in run(governed([PYTHON, *arguments], *options), check=True, cwd=self.folder,
                                           env={"XDG_STATE_HOME": self.folder}).stderr

        is_off("a.py", options=["--disable"])
        self.assertEqual([is_off("-u", self.folder / "a.py", "input"), is_off("b.py"), is_off("-m", "b")], [True, False, False])

    def test_off_means_no_trims(self):
        for _ in range(3):
            self.assertEqual(fields(self.native("storm=60", "abort"))["threads"], 60)
        self.assertLess(fields(self.native("storm=60"))["threads"], 25)

    def test_it_is_off_for_that_version_alone(self):
        self.crash(3, options=[*FIXED, "--app-version", "1.0 beta"])
        self.assertEqual(self.stack(options=["--app-version", "1.1"]), 256)
        self.assertEqual(self.stack("enabled=1", options=["--app-version", "1.0 beta"]), STACK_KB)

    def test_good_run_starts_the_count_again(self):
        for _ in range(2):
            self.crash(2)
            self.assertEqual(self.stack(), 256)

    def test_what_does_not_count(self):
        cases = {"in calm": (["other", "abort"], []), "killed": (["other", f"terminate={signal.SIGTERM:d}"], FIXED),
                 "after a refusal": (["storm=400", "abort"], []), "recovered": (["mender", "wild"], FIXED),
                 "recovered, then killed": (["mender", "wild", "wild", "terminate=9"], FIXED)}
        for case in self.each(cases):
            with self.subTest(case=case):
                for _ in range(4):
                    self.native(*cases[case][0], options=cases[case][1])
                self.assertEqual(self.stack(), 256)

    def test_variable_persists_until_it_is_turned_back(self):
        for named in (True, False):
            state = {"XDG_STATE_HOME": self.folder}
            sizes = [self.stack(named=named, env={**state, "HEADROOM_DISABLE": value}) for value in ("", "1", "", "0", "")]
            self.assertEqual(sizes, [256, STACK_KB, STACK_KB, 256, 256])

    def test_variable_leaves_no_file_for_a_program_without_threads(self):
        script = f"ls; {program('diver')} other"
        run(governed(["sh", "-c", script], "--disable"), check=True, env={"XDG_STATE_HOME": self.folder})
        self.assertEqual([path.name.split("-")[0] for path in self.folder.glob("headroom/*")], ["diver64"])

    def test_flag_persists_and_later_runs_say_so(self):
        self.assertEqual(self.stack(options=["--disable"]), STACK_KB)
        self.assertIn("HEADROOM_DISABLE=0", self.native("other").stderr)
        self.assertEqual(self.stack(options=["--no-disable"]), 256)

    def test_call_takes_effect_at_once_and_outlasts_a_kill(self):
        result = self.native("other", "enabled=0", "other", "enabled=1", "other", "enabled=0", "terminate=9", options=FIXED)
        self.assertEqual(result.stdout.split(), [f"other_stack_kb={kb}" for kb in (256, STACK_KB, 256)])
        self.assertEqual(self.stack(), STACK_KB)

    def test_trimmed_thread_regrows_when_it_goes_off(self):
        result = self.native("regrow", check=True)
        self.assertIn("trimmed", result.stderr)
        self.assertGreater(fields(result)["regrown_used"], 700_000)


if __name__ == "__main__":
    harness.main()
