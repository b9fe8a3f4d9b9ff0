"""What Headroom adds for a process that it governs: from outside, from inside, and in a file."""

import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import harness
from governed import governed
from harness import HEADROOM, program
from subjects import as_user, ask, by_name, eventually, monitors_command, spare_uid, started

TIGHT = {"-v": 120_000, "-s": 1024}


def app(*arguments, bits=64):
    return [program("governed_app", bits), *arguments]


def note_ids(report):
    return [note["id"] for note in report["notes"]]


class Governed(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "report.json"

    def saved(self):
        return json.loads(self.file.read_text())

    def unprivileged(self, bits=64):
        """The program and the options that run it as a user to whom a non-dumpable process is closed."""
        options = as_user(spare_uid()) if os.geteuid() == 0 else {}
        self.folder.chmod(0o777)
        shutil.copy(harness.BUILD / "lib/headroom" / ("i686" if bits == 32 else "x86_64") / "libheadroom.so",
                    self.folder)
        return shutil.copy(program("governed_app", bits), self.folder), options

    def assert_push_family(self, report, count, bits):
        family = by_name(report["families"])["push-#"]
        creator = family["creator"]
        self.assertEqual((family["count"], family["created"]), (count, count))
        self.assertEqual((creator["library"], creator["symbol"].split(".")[0], creator["start"]["symbol"]),
                         (f"governed_app{bits}", "deliver", "push_handler"))
        self.assertGreater(family["growth_per_minute"], 0)
        self.assertLess(0, family["stack_used"])
        return family

    def test_creators_trims_and_leaks_from_outside(self):
        for bits in (64, 32):
            with self.subTest(bits), started(*governed(app("wait", 200, bits=bits)), limits=TIGHT) as subject:
                calm = eventually(lambda: ask("threads", subject.pid), lambda report: report["thread_count"] == 6)
                family = self.assert_push_family(calm, 5, bits)
                line = harness.run(["addr2line", "-fe", app(bits=bits)[0], family["creator"]["start"]["offset"]]).stdout
                self.assertIn("push_handler", line)
                self.assertEqual((calm["governor"]["pressure"], calm["timeline"], family["shrunk"]), (False, [], 0))
                self.assertEqual([(leak["family"], leak["kind"], leak["threads"]) for leak in calm["leaks"]],
                                 [("forgotten-#", "unjoined", 3)])

                subject.carry_on()
                report = ask("threads", subject.pid)
                family = self.assert_push_family(report, 205, bits)
                self.assertTrue(report["governor"]["pressure"])
                self.assertGreater(family["trims"], 0)
                self.assertEqual(family["stack_reserved"] + family["reclaimed"], 205 * 1028 * 1024)
                self.assertEqual(report["governor"]["reclaimed"], family["reclaimed"])
                events = [(event["event"], event["family"]) for event in report["timeline"]]
                self.assertLessEqual({("pressure", None), ("trim", "push-#"), ("storm", "push-#")}, set(events))
                text = harness.run([HEADROOM, "threads", subject.pid], check=True).stdout
                self.assertRegex(text, r"created by deliver\S* in governed_app\d\d, to run push_handler")
                self.assertRegex(text, r"Leak: forgotten-# has 3 threads that exited")
                self.assertRegex(harness.run([HEADROOM, "top", "-n1", subject.pid]).stdout,
                                 r"s ago  (trim|smaller) .*push-#")

    def test_musl_from_outside(self):
        with started(*governed([program("filler", "_musl"), 4, 0])) as subject:
            family = by_name(ask("threads", subject.pid)["families"])["filler-#"]
            self.assertEqual((family["count"], family["creator"]["start"]["symbol"]), (4, "work"))

    def test_the_java_stack_from_outside(self):
        for version in harness.ART_VERSIONS:
            command, env = monitors_command(harness.Art(version), "mixed", 3)
            with self.subTest(art=version), started(*governed(command), env=env) as subject:
                report = eventually(lambda: ask("threads", subject.pid), lambda report: report["deadlocks"])
                self.assertEqual(len(report["deadlocks"][0]["threads"]), 3)
                stack = by_name(report["families"])["member-#"]["creator"]["java_stack"]
                self.assertEqual([frame.split("(")[0] for frame in stack], ["Monitors.deadlock", "Monitors.main"])

    def test_the_c_api_in_a_process_that_is_not_dumpable(self):
        for bits in (64, 32):
            path, options = self.unprivileged(bits)
            env = {"INSTALL": 1, "UNDUMPABLE": 1, "LD_LIBRARY_PATH": self.folder}
            output = harness.run([path, "report"], env=env, check=True, **options).stdout
            first, on_smallest_stack = map(json.loads, output.splitlines())
            for report in (first, on_smallest_stack):
                self.assertEqual(note_ids(report), ["calls-closed"])
                self.assertEqual(self.assert_push_family(report, 5, bits)["states"], {"futex": 5})
                self.assertGreater(report["threads_left"], 0)

    def test_reports_while_threads_come_and_go(self):
        for line in harness.run(governed(app("churn")), check=True).stdout.splitlines():
            report = json.loads(line)
            self.assertEqual(sum(family["count"] for family in report["families"]), report["thread_count"])
            self.assertEqual(report["deadlocks"], [])

    def test_the_listener_hears_of_a_storm(self):
        self.assertEqual(harness.run(governed(app("storm")), check=True).stdout, "heard storm push-#\n")

    def test_a_removed_listener_lets_the_last_thread_end_the_process(self):
        harness.run(governed(app("unlisten")), check=True, timeout=20)

    def test_the_listener_hears_of_both_kinds_of_leak_and_not_of_batches(self):
        *alerts, line = harness.run(app("leak"), env={"INSTALL": 1}, check=True).stdout.splitlines()
        self.assertCountEqual(alerts, ["heard leak push-#", "heard leak forgotten-#"])
        self.assertCountEqual([(leak["family"], leak["kind"]) for leak in json.loads(line)["leaks"]],
                              [("push-#", "growing"), ("forgotten-#", "unjoined")])

    def test_the_file_at_exit_survives_a_wrapper_and_a_change_of_folder(self):
        self.file.write_text('{"reason":"failure"} from an earlier run')
        script = 'cd /; /bin/true; "$0"; /bin/true; exit 0'
        harness.run(governed(["bash", "-c", script, *app()], "--report", self.file.name), cwd=self.folder, check=True)
        self.assertEqual((self.saved()["reason"], self.saved()["name"]), ("exit", "governed_app64"))
        self.assert_push_family(self.saved(), 5, 64)

    def test_without_threads_the_file_is_the_commands_own_or_the_first_childs(self):
        for shell, name in (("bash", "bash"), ("dash", "true")):  # dash leaves by _exit
            harness.run(governed([shell, "-c", "/bin/true; /bin/echo; exit 0"], "--report", self.file), check=True)
            self.assertEqual(self.saved()["name"], name)

    def test_a_file_for_each_process(self):
        harness.run(governed(["sh", "-c", '"$0"; "$0"', *app()], "--report", self.folder / "%p.json"), check=True)
        self.assertEqual([path.stem == str(json.loads(path.read_text())["pid"]) for path in self.folder.iterdir()],
                         [True] * 2)

    def test_the_file_at_the_final_failure(self):
        for bits in (64, 32):
            with self.subTest(bits), harness.storm():
                script = '"$0" die; "$0"'
                harness.run(governed(["sh", "-c", script, *app(bits=bits)], "--report", self.file), limits=TIGHT)
                report = self.saved()
                self.assertEqual((report["reason"], report["failure"]["call"], report["failure"]["cause"]),
                                 ("failure", "pthread_create", "address-space"))
                self.assertEqual((report["families"][0]["name"], note_ids(report)), ("push-#", []))
                self.assertGreater(report["thread_count"], 400)
                self.assertEqual(report["timeline"][-1]["event"], "refusal")
                self.assertEqual(self.file.stat().st_mode & 0o777, 0o600)

    def test_a_report_that_is_stuck_holds_up_no_other(self):
        with harness.storm():
            result = harness.run(governed(app("blocked"), "--report", self.file), limits=TIGHT)
        self.assertEqual((result.returncode, self.saved()["reason"]), (3, "failure"))
        self.assertEqual(json.loads(result.stdout)["thread_count"], 57)

    def test_the_file_with_a_stack_limit_that_fills_the_word(self):
        result = harness.run(governed(app(bits=32), "--report", self.file), limits={"-s": 4194300})
        self.assertEqual((result.returncode, self.saved()["threads_left"]), (0, 0))

    def test_the_file_under_a_task_limit(self):
        path, options = self.unprivileged()
        env = {"INSTALL": 1, "HEADROOM_REPORT": self.file, "LD_LIBRARY_PATH": self.folder}
        harness.run([path, "die"], env=env, limits={"-u": 50}, **as_user(spare_uid()))
        report = self.saved()
        self.assertEqual((report["failure"]["cause"], report["binding"], report["threads_left"]),
                         ("task-limit", "task-limit", 0))

    def test_the_file_when_not_one_page_is_left(self):
        for bits in (64, 32):
            with self.subTest(bits):
                result = harness.run(governed(app("no-memory", bits=bits), "--no-elastic", "--report", self.file),
                                     limits={"-v": 400_000, "-s": 1024})
                report = self.saved()
                self.assertEqual((result.returncode, report["failure"]["call"], note_ids(report)),
                                 (3, "malloc", ["partial"]))
                self.assertEqual((report["thread_count"], report["binding"], report["threads_left"]),
                                 (206, "address-space", 0))
                self.assert_push_family(report, 205, bits)

    def test_a_report_that_cannot_be_written_harms_nothing(self):
        for path, message in ((self.folder / "no/such", "No such file"), (self.folder, "regular file"),
                              ("/dev/null", "regular file"), (self.folder / "no/%p", "No such file"),
                              ("x" * 600, "at most 511 bytes"), ("", "needs a file")):
            result = harness.run(governed(["echo", "ran"], "--report", path))
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(message, result.stderr)
        harness.run(governed(app(), "--report", self.file), limits={"-f": 1}, check=True)
        os.mkfifo(self.folder / "pipe")
        harness.run(app(), env={"INSTALL": 1, "HEADROOM_REPORT": self.folder / "pipe"}, check=True)

    def test_python_at_exit(self):
        code = "import threading as t; t.Thread(target=t.Event().wait, daemon=True).start()"
        harness.run(governed([sys.executable, "-c", code], "--report", self.file), check=True)
        self.assertEqual((self.saved()["runtime"], self.saved()["threads_created"]), ("cpython", 1))


if __name__ == "__main__":
    harness.main()
