"""`headroom run`: what it passes on, what it says, and its options."""

import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from governed import fields, governed, headroom_lines
from harness import BUILD, HEADROOM, install_for_others, main, program, run

STACKS = {"-s": 1040}
WHOLE, FLOOR = range(1020, 1041), range(80, 112)  # kilobytes left below a shallow frame


def sized(actions, *options, bits=64, **keywords):
    keywords.setdefault("check", True)
    return run(governed([program("sized", bits), *actions.split()], *options), limits=STACKS, **keywords)


class WithFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Command(WithFolder):
    def test_streams_and_status_pass_through(self):
        result = run(governed(["sh", "-c", "cat; echo oops >&2; exit 42"]), input="in\n")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (42, "in\n", "oops\n"))

    def test_signals_reach_the_command_and_come_back(self):
        with subprocess.Popen(governed(["sh", "-c", "echo up; exec sleep 60"]), stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_children_of_both_word_sizes_are_governed_through_a_script(self):
        script = self.folder / "both"
        script.write_text(f"#!/bin/sh\n{program('sized', 32)} storm\n{program('sized', 64)} storm\n")
        script.chmod(0o755)
        result = run(governed([script]), limits=STACKS, check=True)
        counts = [int(line[8:]) for line in result.stdout.split() if line.startswith("threads=")]
        self.assertEqual([count > 300 for count in counts], [True, True])
        self.assertEqual(result.stderr.splitlines(), headroom_lines(result))
        self.assertEqual(len(headroom_lines(result)), 2)

    def test_existing_preload_is_kept_and_ours_is_added_once(self):
        halved = BUILD / "programs/halved64.so"
        command = governed(governed(["sh", "-c", 'echo "$LD_PRELOAD"']))
        first, second = run(command, env={"LD_PRELOAD": halved}, check=True).stdout.strip().split(":")
        self.assertEqual((Path(first).name, second), ("libheadroom-preload.so", str(halved)))

    def test_missing_and_unrunnable_commands(self):
        self.assertEqual(run(governed(["no-such-command"])).returncode, 127)
        self.assertEqual(run(governed([self.folder])).returncode, 126)
        self.assertEqual(run([HEADROOM, "run"]).returncode, 2)

    def test_says_when_it_cannot_govern(self):
        result = run(governed([program("calm_static"), "threads"]), check=True)
        self.assertRegex(result.stderr, "^headroom: cannot govern .* statically linked")
        result = run(governed([program("calm_asan"), "threads"]), check=True)
        self.assertRegex(result.stderr, "^headroom: .* sanitizer")

    @unittest.skipUnless(os.getuid() == 0, "only root can make another user's setuid program")
    def test_says_when_a_program_is_setuid(self):
        copy = shutil.copy("/bin/true", self.folder)
        os.chown(copy, 65534, 65534)
        os.chmod(copy, 0o4755)
        self.assertRegex(run(governed([copy]), check=True).stderr, "^headroom: cannot govern .* setuid")


class Messages(WithFolder):
    def test_a_reopened_descriptor_gets_nothing(self):
        result = sized(f"reopen:{self.folder / 'data'} storm")
        self.assertEqual((result.stderr, (self.folder / "data").read_text()), ("", ""))

    def test_errors_that_a_parent_captures_get_nothing(self):
        result = run(governed(["sh", "-c", f"{program('sized')} storm 2>&1 | cat"]), limits=STACKS, check=True)
        self.assertGreater(fields(result)["trims"], 0)
        self.assertNotIn("headroom", result.stdout + result.stderr)

    def test_a_closed_pipe_raises_no_signal(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.assertGreater(fields(sized("storm", stderr=writer))["trims"], 0)
        os.close(writer)

    def test_thread_names_stay_text(self):
        many = " ".join(["thread:a\x1b[Jb"] * 25)
        command = governed([program("sized"), *many.split(), "storm"])
        self.assertIn("'a?[Jb'", run(command, limits={"-s": 8192}, check=True).stderr)

    def test_a_full_mapping_table_is_named_and_nothing_is_trimmed(self):
        for bits in (32, 64):
            result = sized("thread:a fill-maps storm-anywhere", bits=bits, check=False)
            if result.returncode == 77:
                self.skipTest("vm.max_map_count is too high to reach")
            self.assertEqual(fields(result)["trims"], 0)
            self.assertRegex(result.stderr, r"^headroom: [^\n]*mapping count[^\n]*\n$")

    @unittest.skipUnless(os.getuid() == 0, "it needs a user id that has no other tasks")
    def test_a_task_limit_is_named_and_nothing_is_trimmed(self):
        command = [install_for_others(self.folder), "run", shutil.copy(program("sized"), self.folder), "storm-anywhere"]
        result = run(command, limits={"-u": 30}, user=54321, check=True, cwd=self.folder)
        self.assertEqual((fields(result)["threads"], fields(result)["trims"]), (29, 0))
        self.assertRegex(result.stderr, r"^headroom: [^\n]*task limit[^\n]*\n$")


class Options(unittest.TestCase):
    def test_min_stack(self):
        self.assertIn(fields(sized("thread:a storm"))["a"], FLOOR)
        self.assertIn(fields(sized("thread:a storm", "--min-stack", "512K"))["a"], range(440, 457))
        self.assertIn(fields(sized("thread:a storm", env={"HEADROOM_MIN_STACK": "0.5m"}))["a"], range(440, 457))

    def test_cushion_is_kept_free(self):
        for cushion, room in (("0", range(0, 2)), ("20M", range(20, 22))):
            self.assertIn(fields(sized("crowd", f"--cushion={cushion}"))["free_mb"], room)

    def test_fixed_size_leaves_explicit_sizes_alone(self):
        seen = fields(sized("thread:a sized:b", "--stack-size", "256K"))
        self.assertIn(seen["a"], range(248, 257))
        self.assertIn(seen["b"], range(592, 601))

    def test_ladder_runs_in_fixed_mode_unless_turned_off(self):
        self.assertIn(fields(sized("thread:a storm", "--stack-size=512K"))["a"], FLOOR)
        seen = fields(sized("thread:a storm", "--stack-size=512K", "--no-elastic"))
        self.assertIn(seen["a"], range(504, 513))
        self.assertIn(seen["threads"], range(110, 118))

    def test_observe(self):
        result = sized("thread:a storm", "--observe", "--stack-size=256K")
        stock = run([program("sized"), "thread:a", "storm"], limits=STACKS, check=True)
        self.assertEqual(fields(result), {**fields(stock), "active": 1})
        self.assertRegex(result.stderr, r"^headroom: observing only: [^\n]*would have trimmed[^\n]*\n$")

    def test_rules_by_name_count_from_when_it_is_set(self):
        rules = ["--rule", "keep*=keep", "--rule", "small-#=200K", "--rule", "free=elastic"]
        for bits in (32, 64):
            seen = fields(sized("thread:keeper thread:keep2 thread:small-7 thread:other sized:free sized:own storm",
                                *rules, bits=bits))
            self.assertIn(seen["keeper"], WHOLE)
            self.assertIn(seen["keep2"], WHOLE)
            self.assertIn(seen["small-7"], range(192, 201))
            self.assertIn(seen["other"], FLOOR)
            self.assertIn(seen["free"], FLOOR)
            self.assertIn(seen["own"], range(592, 601))

    def test_a_late_name_exempts_a_thread_from_fixed_mode(self):
        seen = fields(sized("thread:a thread:deep thread:b", "--stack-size=128K", "--rule=deep=keep"))
        self.assertIn(seen["deep"], WHOLE)
        self.assertIn(seen["b"], range(120, 129))

    def test_a_late_name_can_enlarge_a_stack(self):
        seen = fields(sized("thread:big1 thread:big2 thread:a", "--rule=big#=4M"))
        self.assertEqual([seen["big1"] // 1000, seen["big2"] // 1000], [4, 4])
        self.assertIn(seen["a"], WHOLE)

    def test_rules_by_library_and_the_last_one_wins(self):
        result = sized("thread:a storm", "--rule", "lib:sized*=keep", env={"HEADROOM_RULE": "lib:*=200K"})
        self.assertIn(fields(result)["a"], WHOLE)
        self.assertIn("no stack may be trimmed", result.stderr)

    def test_c_api(self):
        seen = fields(sized("set:stack-size=300K set:min-stack=1 set:colour=blue thread:a"))
        self.assertEqual([seen["stack-size"], seen["min-stack"], seen["colour"]], [0, 22, 2])
        self.assertIn(seen["a"], range(292, 301))

    def test_bad_values_are_refused_before_the_command_starts(self):
        bad = [("--min-stack", "12"), ("--min-stack", "-1M"), ("--cushion", "lots"), ("--stack-size", "9G"),
               ("--stack-size", ""), ("--rule", "x"), ("--rule", "=keep"), ("--rule", "x=tiny"),
               ("--rule", "lib:/usr/lib/x.so=keep"), ("--observe=perhaps",)]
        for flag in bad:
            result = run(governed(["echo", "ran"], *flag))
            self.assertEqual((result.returncode, result.stdout), (2, ""), flag)
            self.assertRegex(result.stderr, "but takes (a size from|GLOB=SIZE|1 or 0)")
        result = run(governed(["echo", "ran"]), env={"HEADROOM_CUSHION": "1X"})
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("HEADROOM_CUSHION", result.stderr)
        self.assertIn("no option --colour", run(governed(["true"], "--colour")).stderr)


if __name__ == "__main__":
    main()
