"""`headroom threads` on processes that Headroom does not govern."""

import json
import os
import subprocess
import tempfile
import time
import unittest

import harness
from harness import HEADROOM, install_for_others, program
from subjects import as_user, ask, by_name, eventually, spare_uid, started, threads_once

KB = 1024
HOUR_MS = 3600_000
STATES = {"spins": "running", "sleeps": "sleeping", "naps": "sleeping", "reads": "io", "polls": "io",
          "waits": "futex", "sem": "futex", "deep": "futex", "pauses": "other"}
HOSTILE_NAMES = [b"\x1b]0;title\x07", b"a) R (b\nc", b"\xc2\x9b2J\xe2\x80\xae", b'"\\\xff\xf0\x9f', "größe 😀".encode()]


def states(report):
    return {name: thread["state"] for name, thread in by_name(report["threads"]).items() if name in STATES}


class Threads(unittest.TestCase):
    def test_states_timeouts_and_stacks(self):
        for build in (64, 32, "_musl"):
            with self.subTest(build), started(program("waiters", build), "acts") as subject:
                report = eventually(lambda: ask("threads", subject.pid), lambda report: states(report) == STATES)
                self.assertEqual(states(report), STATES)
                self.assertEqual(report["bits"], 32 if build == 32 else 64)
                threads = by_name(report["threads"])
                self.assertTrue(HOUR_MS - 60_000 < threads["sleeps"]["wakes_in_ms"] <= HOUR_MS)
                self.assertEqual(threads["naps"]["timeout_ms"], HOUR_MS)
                self.assertNotIn("timeout_ms", threads["waits"])
                self.assertAlmostEqual(threads["deep"]["stack_reserved"], 1024 * KB, delta=16 * KB)
                self.assertAlmostEqual(threads["deep"]["stack_used"], 308 * KB, delta=12 * KB)
                self.assertLess(threads["waits"]["stack_used"], 24 * KB)
                self.assertEqual((report["locks"], report["deadlocks"], report["governor"]), ([], [], None))

    def test_a_running_threads_stack_is_found(self):
        with started(program("waiters"), "acts") as subject:
            report = eventually(lambda: ask("threads", subject.pid), lambda report: states(report) == STATES)
            self.assertEqual(by_name(report["families"])["spins"]["stack_reserved"], 1028 * KB)

    def test_names_that_the_kernel_cut_stay_in_their_family(self):
        with started(program("waiters"), "pool", 300, limits={"-s": 512}) as subject:
            report = threads_once(subject.pid, 300, "futex")
            self.assertEqual([(family["name"], family["count"]) for family in report["families"]],
                             [("pool-#-thread-#", 300), ("waiters#", 1)])
            self.assertEqual(report["families"][0]["stack_reserved"], 300 * 516 * KB)
            self.assertEqual(report["families"][0]["states"], {"futex": 300})
            self.assertEqual(report["thread_count"], 301)
            text = harness.run([HEADROOM, "threads", "--all", subject.pid], check=True).stdout
            self.assertRegex(text, r"\npool-#-thread-# +300 +151 MB .* on a condition or futex\n")
            self.assertEqual(text.count("is on a condition"), 300)

    def test_a_tid_stands_for_its_process(self):
        with started(program("waiters"), "pool", 1) as subject:
            tid = max(set(os.listdir(f"/proc/{subject.pid}/task")) - {str(subject.pid)})
            self.assertEqual(ask("threads", tid)["pid"], subject.pid)

    def test_control_characters_never_reach_the_terminal(self):
        with started(program("waiters"), "names", *HOSTILE_NAMES) as subject:
            report = threads_once(subject.pid, len(HOSTILE_NAMES), "futex")
            self.assertLessEqual({name.decode(errors="replace") for name in HOSTILE_NAMES},
                                 set(by_name(report["threads"])))
            for words in (["threads", "--all"], ["threads", "--json"], ["top", "-n1"], ["doctor"]):
                text = subprocess.check_output([HEADROOM, *words, str(subject.pid)]).decode()
                self.assertTrue(text.replace("\n", "").isprintable(), text)
                self.assertNotIn("\nc", text)
            self.assertIn("größe 😀", harness.run([HEADROOM, "threads", subject.pid]).stdout)

    def test_a_process_that_is_gone(self):
        with subprocess.Popen(["true"]) as zombie:
            os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
            results = [harness.run([HEADROOM, "threads", zombie.pid])]
        results += [harness.run([HEADROOM, command, zombie.pid]) for command in ("threads", "top", "doctor")]
        for result in results:
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(f"no process has PID {zombie.pid}", result.stderr)

    def test_a_process_that_exits_midway(self):
        """It is killed once `threads` is seen reading its threads. On a busy machine that may be too late."""
        for _ in range(20):
            with started(program("waiters"), "pool", 800, limits={"-s": 64}) as subject, \
                    subprocess.Popen(["nice", HEADROOM, "threads", "--json", str(subject.pid)],
                                     stdout=subprocess.PIPE) as reader:
                deadline = time.monotonic() + 1
                while time.monotonic() < deadline and not os.path.exists(f"/proc/{reader.pid}/fd/4"):
                    continue
                subject.kill()
                output = reader.communicate()[0]
            self.assertIn(reader.returncode, (0, 2))
            report = json.loads(output) if reader.returncode == 0 else {"notes": []}
            if "exited" in [note["id"] for note in report["notes"]] and report["threads"]:
                self.assertEqual(sum(family["count"] for family in report["families"]), len(report["threads"]))
                return
        self.fail("never caught it exiting")

    def test_another_users_process(self):
        user = as_user(spare_uid())
        with tempfile.TemporaryDirectory() as folder, started(program("waiters"), "pool", 5) as subject:
            os.chmod(folder, 0o755)
            headroom = install_for_others(folder)
            threads_once(subject.pid, 5, "futex")
            text = harness.run([headroom, "threads", subject.pid], check=True, **user).stdout
            self.assertRegex(text, r"\npool-#-thread-# +5 +- +- +waiting\n")
            self.assertIn("another user's", text)
            self.assertIn("pool-#-thread-#",
                          harness.run([headroom, "top", "-n1", subject.pid], check=True, **user).stdout)

    def test_bad_usage(self):
        for words, message in ((["threads"], "needs a PID"), (["threads", "nginx"], "'nginx' is not a PID"),
                               (["doctor", "0"], "not a PID"), (["threads", "1", "2"], "one PID"),
                               (["threads", "99999999999"], "not a PID"), (["doctor", "--jsno"], "no option '--jsno'"),
                               (["top", "-d", "nan", "1"], "the delay"), (["top", "-o", "cpu", "1"], "sort by"),
                               (["top", "1", "-n"], "-n needs a value")):
            result = harness.run([HEADROOM, *words])
            self.assertEqual(result.returncode, 2, words)
            self.assertIn(message, result.stderr)
        for command in ("threads", "top", "doctor"):
            self.assertIn(f"Usage: headroom {command}", harness.run([HEADROOM, command, "--help"], check=True).stdout)


if __name__ == "__main__":
    harness.main()
