"""Each format of log and dump, and keeping processes and crashes apart."""

import json
import re

import harness
from explaining import (MARKUP, NO_STACK, NO_TASK, TRY_AGAIN, Case, logcat, protobuf_tombstone, seed)

# As format(pid, text).
PREFIXES = {
    "brief": "W/libc    ({0:5}): {1}",
    "brief, uid": "W/libc    (10123:{0:5}): {1}",
    "process": "W({0:5}) {1}  (libc)",
    "thread": "W({0:5}:  999) {1}",
    "time": "01-02 03:04:05.678 W/libc    ({0:5}): {1}",
    "threadtime": "01-02 03:04:05.678 {0:5}   999 W libc    : {1}",
    "uid": "01-02 03:04:05.678 10123 {0:5}   999 W libc    : {1}",
    "uid by name": "01-02 03:04:05.678 u0_a12 {0:5}   999 W libc    : {1}",
    "year, usec, zone": "2024-01-02 03:04:05.678901 +0100 {0:5}   999 W libc    : {1}",
    "zone": "01-02 03:04:05.678 -0800 {0:5}   999 W libc    : {1}",
    "epoch": "         1704164645.678 {0:5}   999 W libc    : {1}",
    "monotonic": "    12.345 {0:5}   999 W libc    : {1}",
    "color": "\x1b[38;5;166m01-02 03:04:05.678 {0:5}   999 W libc    : {1}\x1b[0m",
    "long": "[ 01-02 03:04:05.678 {0:5}:  999 W/libc     ]\n{1}\n",
    "long, uid": "[ 01-02 03:04:05.678 10123:{0:5}:  999 W/libc     ]\n{1}\n",
    "old Studio": "2019-01-02 03:04:05.678 {0}-999/com.example.app W/libc: {1}",
    "Studio": "2024-01-02 03:04:05.678 {0:5}-999   libc                    com.example.app    W  {1}",
    "Studio, continued": "2024-01-02 03:04:05.678 {0:5}-999   libc  com.example.app  W  first\n" + " " * 60 + "{1}",
    "journal": "Jan  2 03:04:05 host app[{0}]: {1}",
    "journal, ISO": "2024-01-02T03:04:05+0100 host app[{0}]: {1}",
    "journal, monotonic": "[   12.345678] host app[{0}]: {1}",
    "ART on Linux": "dalvikvm W 01-02 03:04:05 {0:5}   999 thread.cc:3295] {1}",
}
PYTHON = "RuntimeError: can't start new thread"
REJECTED = "kernel: cgroup: fork rejected by pids controller in /system.slice/app.service"


def causes(result):
    return sorted((finding["pid"] or 0, finding["cause"]) for finding in [result, *result["others"]])


class Logs(Case):
    def test_interleaved_processes_stay_apart_in_every_format(self):
        entries = [(100, NO_STACK), (200, NO_TASK), (300, TRY_AGAIN), (100, TRY_AGAIN), (200, TRY_AGAIN)]
        for name, prefix in PREFIXES.items():
            with self.subTest(name):
                result = self.explain("".join(prefix.format(*entry) + "\n" for entry in entries))
                self.assertEqual(causes(result), [(100, "address-space"), (200, "task-limit"), (300, "undecided")])

    def test_formats_with_no_pid(self):
        for prefix in ("", "W/libc    : ", "2024-01-02T03:04:05.678Z "):
            dump = "".join(prefix + line for line in seed("logs/jstack.txt").splitlines(True))
            self.assert_deadlock(self.explain(dump), ["left", "right"])

    def test_the_latest_fatal_failure_comes_first_and_pid_chooses_another(self):
        overflow = "Process: com.example.b, PID: 200\njava.lang.StackOverflowError: stack size 8MB"
        log = logcat(100, NO_TASK) + logcat(200, overflow, "AndroidRuntime", "E") + logcat(300, NO_STACK)
        self.assertEqual(self.assert_cause("stack-overflow", log)["name"], "com.example.b")
        self.assertEqual(causes(self.explain(log, options=["--pid", 100])), [(100, "task-limit")])

    def test_a_pid_that_is_used_again_is_another_process(self):
        started = logcat(1, "Start proc 100:com.example.b/u0a2 for activity", "ActivityManager", "I")
        for between, time in ((started, "01-02 03:04:06.000"), ("", "01-02 09:00:00.000")):
            result = self.explain(logcat(100, NO_TASK) + between + logcat(100, TRY_AGAIN, time=time))
            self.assertEqual(causes(result), [(100, "task-limit"), (100, "undecided")])

    def test_a_kernel_line_explains_only_a_failure_of_its_moment(self):
        failure = f"Jan  2 03:04:05 host python3[9]: {PYTHON}\n"
        self.assertEqual(causes(self.explain(f"Jan  2 03:04:04 host {REJECTED}\n", failure)), [(9, "task-limit")])
        self.assertEqual(causes(self.explain(f"Jan  2 01:00:00 host {REJECTED}\n" + failure)),
                         [(0, "task-limit"), (9, "undecided")])

    def test_a_map_pasted_below_a_log_is_not_its_last_writers(self):
        full_map = "".join(seed("logs/tombstone.txt").splitlines(True)[6:14])
        result = self.explain(logcat(100, TRY_AGAIN) + logcat(1, "unrelated") + full_map)
        self.assertEqual(causes(result), [(100, "address-space")])

    def test_crashes_with_no_prefix_are_told_by_their_headers(self):
        crash = "FATAL EXCEPTION: main\nProcess: com.example.a, PID: {}\n{}\n"
        result = self.explain(crash.format(100, NO_TASK) + crash.format(200, TRY_AGAIN))
        self.assertEqual(causes(result), [(100, "task-limit"), (200, "undecided")])

    def test_a_map_with_no_pid_is_not_guessed_between_two_failures(self):
        lines = seed("logs/tombstone.txt").splitlines(True)
        full_map, log = "".join(lines[7:14]), logcat(100, TRY_AGAIN) + logcat(200, TRY_AGAIN)
        self.assertEqual(causes(self.explain(log, full_map)),
                         [(0, "address-space"), (100, "undecided"), (200, "undecided")])
        self.assertEqual(causes(self.explain(log, full_map, options=["--pid", 100])), [(100, "address-space")])


class Dumps(Case):
    def test_a_text_tombstone(self):
        result = self.assert_cause("address-space", seed("logs/tombstone.txt"), certain=True)
        space = result["address_space"]
        self.assertEqual((result["pid"], result["name"], result["partial"]), (4321, "com.example.app", False))
        self.assertEqual((space["mappings"], space["used"]["java_heap"]), (7, 1 << 30))
        self.assertEqual(space["recoverable"]["webview"], 130 << 20)
        self.assertEqual(result["threads"]["families"], [{"name": "push-#", "count": 2}])

    def test_a_tombstone_in_logcat_belongs_to_the_process_that_crashed(self):
        head = "".join(seed("logs/tombstone.txt").splitlines(True)[:5])
        result = self.explain(logcat(4321, NO_TASK) + logcat(5000, head, "DEBUG", "F"))
        self.assertEqual((causes(result), result["partial"]), ([(4321, "task-limit")], False))

    def test_a_protobuf_tombstone(self):
        result = self.assert_cause("address-space", protobuf_tombstone(), certain=True)
        self.assertEqual((result["pid"], result["name"], result["threads"]["count"]), (4321, "com.example.app", 3))
        self.assertTrue(self.assert_cause("address-space", protobuf_tombstone()[:200])["partial"])

    def test_an_anr_trace(self):
        result = self.explain(seed("logs/anr.txt"))
        self.assert_deadlock(result, ["left", MARKUP], behind=["main"], waiting=["patient"])
        self.assertFalse(result["partial"])

    def test_an_anr_as_the_play_console_shows_it(self):
        threads = seed("logs/anr.txt").split("(5):\n")[1]
        for heading in (r"\1 \2", r"\1 \2\n\g<0>"):
            result = self.explain("`" + re.sub(r'(".*") .*prio=5 (tid=.*)', heading, threads) + "`")
            self.assert_deadlock(result, ["left", MARKUP], behind=["main"], waiting=["patient"])
            self.assertEqual(result["threads"]["count"], 6)

    def test_thread_ids_do_not_cross_between_traces(self):
        first = seed("logs/anr.txt").replace("tid=12 (left)", "tid=15 (sleeper)")
        second = seed("logs/anr.txt").replace("777", "888").replace("by thread 13", "by thread 15")
        self.assert_cause("none", first + second)

    def test_jstack_with_a_lock_whose_owner_only_the_jvm_names(self):
        dump = seed("logs/jstack.txt")
        for text in (dump, dump * 3, dump[dump.index("Found one"):]):
            result = self.explain(text)
            self.assert_deadlock(result, ["left", "right"])
            self.assertEqual(result["others"], [])

    def test_a_wait_with_a_timeout_is_no_deadlock(self):
        dump = seed("logs/jstack.txt").split("Found one")[0].replace('\n\n"idle"', '\n\t- <0xb0> (a Sync)\n\n"idle"')
        self.assert_cause("deadlock", dump)
        self.assert_cause("none", dump.replace("WAITING (parking)", "TIMED_WAITING (parking)"))

    def test_a_report(self):
        text = seed("report/report.json")
        pretty = json.dumps(json.loads(text), indent=2, sort_keys=True)
        for form in (text, text * 2, pretty, f"Title\n```json\n{pretty}\n```\n", "\ufeff> " + text, logcat(9, text)):
            result = self.assert_cause("address-space", form, certain=True)
            self.assertEqual((len(result["timeline"]), result["threads"]["count"]), (6, 5001))
            self.assert_deadlock(result["others"][0], ["a", "b"], behind=["c"])
        self.assertTrue(self.assert_cause("address-space", text[:text.index('"main"')])["partial"])
        logged = self.explain(logcat(9, text[:text.index("main")]) + logcat(10, NO_TASK))
        self.assertEqual(causes(logged), [(9, "address-space"), (10, "task-limit")])
        self.assertIn("version 2", self.run_explain(text.replace('"version":1', '"version":2')).stderr)


if __name__ == "__main__":
    harness.main()
