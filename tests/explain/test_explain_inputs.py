"""Files as people paste and save them, bad input, and the limits."""

import io
import json
import struct
import zipfile

import harness
from explaining import NO_STACK, NO_TASK, Case, logcat, protobuf_tombstone, seed

PASTES = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "adb shell on Windows": lambda text: text.replace("\n", "\r\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "title": lambda text: "Crash from Tuesday:\n" + text,
    "fences": lambda text: f"```text\n{text}```\n",
    "quoting": lambda text: "".join("> " + line for line in text.splitlines(True)),
    "indented": lambda text: "".join("    " + line for line in text.splitlines(True)),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no final newline": lambda text: text.rstrip("\n"),
    "UTF-16": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


def without_places(value):
    if isinstance(value, dict):
        return {key: without_places(item) for key, item in value.items() if key not in ("file", "line")}
    return [without_places(item) for item in value] if isinstance(value, list) else value


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


class Inputs(Case):
    def assert_refused(self, words, *contents, options=()):
        result = self.run_explain(*contents, options=options)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertIn(words, result.stderr)

    def test_a_paste_gives_what_the_clean_file_gives(self):
        for name in ("logs/tombstone.txt", "logs/anr.txt", "logs/jstack.txt", "logs/hs_err.txt",
                     "logs/mixed.txt", "report/report.json"):
            clean = without_places(self.explain(seed(name)))
            for how, paste in PASTES.items():
                with self.subTest(name, how=how):
                    self.assertEqual(without_places(self.explain(paste(seed(name)))), clean)

    def test_long_utf_16_keeps_its_line_numbers(self):
        text = logcat(7, "😀 é\n" * 20000 + NO_TASK)
        self.assertEqual(self.assert_cause("task-limit", text.encode("utf-16"))["evidence"][0]["line"], 20001)

    def test_a_cut_off_dump_is_used_as_far_as_it_goes(self):
        for name, end, cause in (("anr", '"patient"', "deadlock"), ("hs_err", "vm_info", "map-count"),
                                 ("tombstone", "    5b000000", "undecided"), ("jstack", '"idle"', "none")):
            with self.subTest(name):
                text = seed(f"logs/{name}.txt")
                self.assertTrue(self.assert_cause(cause, text[:text.index(end)])["partial"])
                self.assertIn("partial", self.run_explain(text[:text.index(end)]).stdout)

    def test_a_bugreport(self):
        bugreport = zipped({
            "main_entry.txt": "bugreport.txt", "empty": "", "screenshot.png": b"\x89PNG" + bytes(500),
            "bugreport.txt": logcat(4321, NO_STACK) + logcat(50, NO_TASK),
            "FS/data/anr/anr_1": seed("logs/anr.txt"), "inner.zip": zipped({"a": logcat(60, NO_TASK)}),
            "FS/data/tombstones/tombstone_00.pb": protobuf_tombstone(),
        })
        path = self.save(bugreport)
        piped = harness.run(["sh", "-c", 'cat "$1" | "$0" explain --json', harness.HEADROOM, path], check=True)
        for result in (self.explain(path), json.loads(piped.stdout)):
            found = {finding["pid"]: finding for finding in [result, *result["others"]]}
            self.assertEqual({pid: finding["cause"] for pid, finding in found.items()},
                             {4321: "address-space", 50: "task-limit", 777: "deadlock"})
            self.assertTrue(found[777]["evidence"][0]["file"].endswith("!FS/data/anr/anr_1"))

    def test_only_a_bugreports_nameless_files_stay_apart(self):
        files = {"log": "RuntimeError: can't start new thread",
                 "status": "Threads: 60", "limits": "Max processes 60 60"}
        self.assert_cause("task-limit", zipped(files), certain=True)
        self.assert_cause("undecided", zipped({**files, "main_entry.txt": "log"}))

    def test_the_verdict_is_the_first_line_from_standard_input(self):
        lines = self.run_explain(input="title\n" + logcat(7, NO_TASK), check=True).stdout.splitlines()
        self.assertIn("hit a limit on the number of threads", lines[0])
        self.assertIn("stdin:2:", lines[3])

    def test_names_cannot_drive_the_terminal_or_break_the_json(self):
        trace = seed("logs/anr.txt").encode().replace(b'"left"', b'"\x1b[2J\xff\xed\xa0\x80\0"')
        self.assertNotIn("\x1b", self.run_explain(trace, check=True).stdout)
        self.assert_cause("deadlock", trace)

    def test_bad_input(self):
        self.assert_refused("empty", "")
        self.assert_refused("empty", "\ufeff\r\n\n")
        self.assert_refused("binary", bytes(range(256)) * 20)
        self.assert_refused("gzip", b"\x1f\x8b\x08" + bytes(20))
        self.assert_refused("folder", self.folder)
        self.assert_refused("No such file", self.folder / "absent")
        self.assert_refused("damaged", zipped({"a": NO_TASK})[:-30])
        self.assert_refused("no option --yaml", "x", options=["--yaml"])
        self.assert_refused("not a process id", "x", options=["--pid", "me"])
        self.assert_refused("pid 8", logcat(7, NO_TASK), options=["--pid", 8])

    def test_the_page_never_replaces_a_log(self):
        log = self.save(NO_TASK)
        self.assert_refused("write over", NO_STACK, options=["--html", log])
        self.assertEqual(log.read_text(), NO_TASK)

    def test_the_limits(self):
        self.assert_cause("task-limit", "x" * (3 << 20) + NO_TASK)
        self.assert_refused(":2: the line is longer than 4 MB", "a\n" + "x" * (5 << 20))
        self.assert_refused("over 50,000 crashes", "----- pid 7 at noon\n" * 50001)
        self.assert_refused("over 2,000,000 mappings, threads", '"a" tid=0x1\n' + "- locked <0x1>\n" * 2000000)
        self.assert_refused("over 10,000 files", zipped({str(i): "" for i in range(10001)}))

    def test_a_report_may_be_longer_than_a_line_of_a_log(self):
        report = json.loads(seed("report/report.json"))
        report["threads"] = [{"tid": tid, "name": "x" * 500} for tid in range(10000)]
        result = self.assert_cause("address-space", f"{json.dumps(report)}\n{logcat(7, NO_TASK)}")
        self.assertEqual([each["evidence"][0]["line"] for each in result["others"] if each["pid"] == 7], [2])

    def test_a_damaged_report_is_refused_at_its_line(self):
        self.assert_refused(":3: the report is not valid JSON", seed("report/report.json") + '\n{"format":"headroom-report",}')

    def test_the_text_has_the_timeline_and_the_other_failures(self):
        text = self.run_explain(seed("report/report.json"), logcat(7, NO_TASK), check=True).stdout
        self.assertRegex(text, r"What Headroom did\n.*pressure began.*\n +0.910 s +live stacks trimmed +381 MB  push-#")
        self.assertRegex(text, r"(?s)Other failures in the input.*input2:1: The process \(pid 7\)")

    def test_reports_may_share_a_line(self):
        report = json.loads(seed("report/report.json"))
        result = self.explain("".join(json.dumps(report | {"pid": pid}) for pid in (1, 2, 3))[:-20])
        self.assertEqual({(each["pid"], each["partial"]) for each in [result, *result["others"]]},
                         {(1, False), (2, False), (3, True)})

    def test_what_many_files_repeat_is_quoted_once(self):
        line = "headroom: thread 'job' overflowed a stack that was shrunk from 8M to 256K\n"
        self.assertEqual(len(self.assert_cause("stack-overflow", *[line] * 30)["evidence"]), 1)

    def test_many_failures_take_bounded_memory(self):
        def explain(crash, count):
            log = "".join(logcat(pid, crash) for pid in range(1, count + 1))
            return self.run_explain(log, options=["--json"], limits={"-d": 64 << 10})

        result = json.loads(explain(NO_STACK, 49000).stdout)
        self.assertEqual((result["pid"], len(result["others"]), result["others_left_out"]), (49000, 19, 48980))
        self.assertIn("over 48 MB of distinct failures", explain(NO_STACK + "x" * 900, 40000).stderr)

    def test_a_zip_is_held_to_the_sizes_that_it_declares(self):
        def declaring(size):
            parts = zipped({"a": "line\n" * 100000, "b": "line\n"}).split(b"PK\1\2")
            return b"PK\1\2".join([parts[0], *(part[:20] + struct.pack("<I", size) + part[24:] for part in parts[1:])])

        self.assert_refused("over 4 GB", declaring(3 << 30))
        self.assert_refused("!a: ", declaring(1000))


if __name__ == "__main__":
    harness.main()
