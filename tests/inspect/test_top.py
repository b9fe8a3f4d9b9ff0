"""`headroom top`, in a real terminal and without one."""

import json
import re
import subprocess
import unittest

import harness
from harness import HEADROOM, program
from subjects import started, threads_once
from terminal import terminal


def families(lines):
    """The first column of the table."""
    heading = next((i for i, line in enumerate(lines) if line.startswith("FAMILY")), len(lines))
    rows = lines[heading + 1:-1]
    return [row.split()[0] for row in rows[:(rows + [""]).index("")]]


def top(subject, columns=100, lines=30):
    return terminal([HEADROOM, "top", "-d", "0.2", subject.pid], columns, lines)


class Top(unittest.TestCase):
    def test_it_sorts_scrolls_resizes_and_quits(self):
        names = ["m-1", "m-2", "m-3", "b-1", "b-2", *(f"x{letter}" for letter in "abcdefghijklmnopqrst")]
        with started(program("waiters", 32), "names", *names) as subject, top(subject) as screen:
            lines = screen.screen_once(lambda lines: families(lines)[:2] == ["m-#", "b-#"])
            self.assertRegex(lines[1], r"^Addresses: .* of 4,09\d MB mapped, largest free range [\d,]+ MB")
            self.assertRegex(lines[2], r"^\[[A-Z.]{98}\]$")
            for key, first in (("<", "b-#"), ("R", "xt"), ("R", "b-#"), ("M", "m-#"), ("Down", "b-#")):
                screen.press(key)
                screen.screen_once(lambda lines: families(lines)[:1] == [first])

            screen.tmux("resize-window", "-x", 50, "-y", 12)
            screen.screen_once(lambda lines: re.fullmatch(r"\[[A-Z.]{48}\]", lines[2]) and "q quit" in lines[11])
            screen.press("N", "End")
            screen.screen_once(lambda lines: families(lines)[-1:] == ["xt"])
            for columns, rows in ((2, 2), (200, 50)):
                screen.tmux("resize-window", "-x", columns, "-y", rows)
                screen.screen_once(lambda lines: len(lines) == rows and lines[-1].startswith("q"))
            screen.press("q")
            self.assertEqual(screen.screen_with("icanon")[:2], ["status 0", "icanon"])

    def test_it_ends_on_an_interrupt_and_when_the_process_exits(self):
        with started(program("filler"), 4, 1024, limits={"-v": 100_000}) as subject, top(subject) as screen:
            self.assertRegex(screen.screen_with("filler-#")[2], r"^\[S{3,6}[A-Z]*\.{80,}\]$")
            screen.press("C-c")
            self.assertIn("icanon", screen.screen_with("icanon"))
            with subprocess.Popen([HEADROOM, "top", "-d0.05", str(subject.pid)], text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE) as plain:
                self.assertIn("Process", plain.stdout.readline())
                subject.carry_on()
                output, errors = plain.communicate(timeout=60)
            self.assertEqual((plain.returncode, errors), (0, f"headroom: process {subject.pid} has exited\n"))
            self.assertNotIn("\x1b", output)

    def test_a_growing_family_shows_its_trend(self):
        with started(program("waiters"), "grow", 25) as subject, top(subject) as screen:
            screen.screen_with("pool-#")
            subject.carry_on()
            row = next(line for line in screen.screen_with("+25") if "+25" in line)
            self.assertRegex(row, r"^pool-#-thread-# +50 .* ▁[▁-█]*█ +\+25 ")
            subject.kill()
            self.assertIn("status 0", screen.screen_with("icanon"))

    def test_deadlocks_show_and_names_stay_text(self):
        with started(program("waiters"), "cycle", "normal", 2, 0) as subject, top(subject) as screen:
            screen.screen_with("Deadlock of 2 threads")
        with started(program("waiters"), "names", "\x1b]2;x\x07\x1b[2J") as subject, top(subject) as screen:
            screen.screen_with(r"\x1b]#;x\x07\x1b[#J")

    def test_plain_snapshots_and_json(self):
        with started(program("waiters"), "pool", 3) as subject:
            threads_once(subject.pid, 3, "futex")
            text = harness.run([HEADROOM, "top", "-n2", "-d0.01", "-o", "Family", subject.pid], check=True).stdout
            self.assertEqual(len(re.findall(r"DOING\npool-#-thread-# +3 .*\nwaiters#", text)), 2)
            report = json.loads(harness.run([HEADROOM, "top", "--json", subject.pid], check=True).stdout)
            self.assertEqual(report["families"][0]["count"], 3)
            self.assertIn("binding", report)


if __name__ == "__main__":
    harness.main()
