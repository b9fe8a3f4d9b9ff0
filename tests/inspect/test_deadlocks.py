"""Lock cycles in live processes, on each libc and on ART."""

import json
import os
import signal
import subprocess

import harness
from harness import HEADROOM, program
from subjects import CycleCase, ask, by_name, eventually, monitors_command, started, threads_once

GLIBC = [program("waiters", 64), program("waiters", 32), program("waiters_static", 64)]
MUSL = [harness.BUILD / "programs" / name for name in ("waiters_musl", "waiters_musl_static")]
OWNED_TYPES = ["recursive", "errorcheck", "robust", "robust-recursive", "shared-errorcheck", "inherit"]
SAMPLES = int(os.environ.get("SAMPLES", 1000))


class Deadlocks(CycleCase):
    def check_cycles(self, programs, types, prefix=()):
        for path in programs:
            for kind in types:
                for members in (2, 3, 10):
                    bystanders = 0 if kind == "inherit" else 3
                    with self.subTest(program=path.name, type=kind, members=members), \
                            started(*prefix, path, "cycle", kind, members, bystanders) as subject:
                        report = threads_once(subject.pid, members + bystanders, "mutex")
                        self.assert_one_cycle(report, members, bystanders)

    def test_glibc(self):
        self.check_cycles(GLIBC, ["normal", "adaptive", *OWNED_TYPES])

    def test_glibc_priority_ceiling(self):
        real_time = ["chrt", "--fifo", "1"]
        if harness.run([*real_time, "true"]).returncode != 0:
            self.skipTest("a priority ceiling needs real-time scheduling, which is not allowed here")
        self.check_cycles(GLIBC[:2], ["ceiling"], real_time)

    def test_musl(self):
        self.check_cycles(MUSL, OWNED_TYPES)

    def test_musl_normal_mutex_has_no_owner_and_none_is_guessed(self):
        for path in MUSL:
            with self.subTest(path.name), started(path, "cycle", "normal", 2, 0) as subject:
                report = threads_once(subject.pid, 2, "mutex")
                self.assertEqual(report["deadlocks"], [])
                self.assertEqual([lock["owner"] for lock in report["locks"]], [None, None])
                self.assertIn("no-owner", [note["id"] for note in report["notes"]])

    def test_a_thread_that_relocks_its_own_mutex(self):
        with started(GLIBC[0], "cycle", "normal", 1, 0) as subject:
            self.assert_one_cycle(threads_once(subject.pid, 1, "mutex"), 1, 0)

    def test_a_cycle_that_will_time_out_is_no_deadlock(self):
        for path in (*GLIBC, *MUSL):
            with self.subTest(path.name), started(path, "cycle", "timed-errorcheck", 2, 0) as subject:
                report = threads_once(subject.pid, 2, "mutex")
                self.assertEqual(by_name(report["threads"])["member-0"]["owner"]["name"], "member-1")
                self.assertEqual(report["deadlocks"], [])

    def test_a_cycle_through_a_join(self):
        for path in GLIBC[:2]:
            with self.subTest(path.name), started(path, "join") as subject:
                (deadlock,) = threads_once(subject.pid, 2, "mutex", "join")["deadlocks"]
                self.assertCountEqual([(t["name"], t["state"]) for t in deadlock["threads"]],
                                      [("joiner", "join"), ("wants-0", "mutex")])

    def test_an_owner_that_exited(self):
        with started(GLIBC[0], "abandoned") as subject:
            report = threads_once(subject.pid, 1, "mutex")
            self.assertIsNone(report["locks"][0]["owner"]["name"])
            self.assertEqual(report["deadlocks"], [])
            self.assertIn("has exited", harness.run([HEADROOM, "threads", subject.pid]).stdout)

    def test_the_most_contended_lock_comes_first(self):
        with started(GLIBC[0], "cycle", "normal", 3, 40) as subject:
            report = threads_once(subject.pid, 43, "mutex")
            self.assertEqual([lock["waiters"] for lock in report["locks"]], [40, 1, 1, 1])
            self.assertEqual(report["locks"][0]["owner"]["name"], "member-0")
            text = harness.run([HEADROOM, "threads", subject.pid], check=True).stdout
            self.assertRegex(text, r'Deadlock of 3 threads:\n(  \d+ "member-\d" waits for mutex .*\n){3}Stuck')
            self.assertIn("and 30 more", text)

    def test_after_the_main_thread_has_exited(self):
        with started(GLIBC[0], "cycle-without-main", "normal", 2, 0) as subject:
            self.assert_one_cycle(threads_once(subject.pid, 2, "mutex"), 2, 0)

    def test_in_a_stopped_process(self):
        with started(GLIBC[0], "cycle", "normal", 2, 0) as subject:
            threads_once(subject.pid, 2, "mutex")
            subject.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, subject.pid, os.WSTOPPED)
            self.assert_one_cycle(threads_once(subject.pid, 1, "stopped"), 2, 0)

    def test_in_another_pid_namespace(self):
        unshare = ["unshare", "--pid", "--fork", "--kill-child"]
        if harness.run([*unshare, "true"]).returncode != 0:
            self.skipTest("PID namespaces are not allowed here")
        for path in (GLIBC[0], MUSL[0]):
            with self.subTest(path.name), started(*unshare, path, "cycle", "recursive", 10, 8) as parent:
                pid = harness.run(["pgrep", "-P", parent.pid], check=True).stdout.strip()
                report = threads_once(pid, 18, "mutex")
                self.assert_one_cycle(report, 10, 8)
                self.assertCountEqual([str(thread["tid"]) for thread in report["threads"]],
                                      os.listdir(f"/proc/{pid}/task"))

    def test_a_busy_server_never_shows_a_deadlock(self):
        with started(GLIBC[0], "busy") as subject:
            seen_waiting = 0
            for _ in range(SAMPLES):
                output = subprocess.check_output([HEADROOM, "threads", "--json", str(subject.pid)])
                report = json.loads(output)
                self.assertEqual(report["deadlocks"], [])
                seen_waiting += any(lock["owner"] for lock in report["locks"])
            self.assertGreater(seen_waiting, SAMPLES // 2)

    def test_art_monitors(self):
        scenes = [("ring", 2), ("ring", 3), ("ring", 10), ("mixed", 3), ("thin", 2)]
        for version in harness.ART_VERSIONS:
            for scene, members in scenes:
                with self.subTest(art=version, scene=scene, members=members):
                    self.check_monitors(harness.Art(version), scene, members)

    def check_monitors(self, art, scene, members):
        command, env = monitors_command(art, scene, members)
        bystanders = 0 if scene == "thin" else 2
        with started(*command, env=env) as subject:
            report = eventually(lambda: ask("threads", subject.pid), lambda report: any(
                len(deadlock["stuck_behind"]) == bystanders for deadlock in report["deadlocks"]))
            self.assert_one_cycle(report, members, bystanders)
            states = [thread["state"] for thread in report["deadlocks"][0]["threads"]]
            self.assertEqual(states.count("mutex"), scene != "ring")
            self.assertEqual(states.count("monitor"), members - (scene != "ring"))
            self.assertEqual(by_name(report["threads"])["sleeper"]["timeout_ms"], 3600_000)
            if scene == "thin":  # its waiter is in a sleep, and not on a fat monitor's futex
                tid = by_name(report["threads"])["member-1"]["tid"]
                with open(f"/proc/{subject.pid}/task/{tid}/wchan") as function:
                    self.assertNotIn("futex", function.read())


if __name__ == "__main__":
    harness.main()
