"""Starts programs to be inspected, and asks `headroom` about them."""

import contextlib
import json
import os
import select
import subprocess
import time
import unittest
from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent
PATIENCE = 30  # seconds; the machine may be busy


class Subject(subprocess.Popen):
    def answer(self):
        """The next line that it prints, after any warnings of its runtime."""
        while select.select([self.stdout], [], [], 2 * PATIENCE)[0]:
            line = self.stdout.readline().decode()
            if not line.startswith(("[", "#")):
                return line.strip()
        raise AssertionError(f"{self.args} fell silent")

    def carry_on(self):
        self.stdin.write(b"\n")
        return self.answer()


@contextlib.contextmanager
def started(*command, env=None, limits=None, **options):
    """Runs a program until it says that it is ready, and kills it afterwards."""
    settings = "".join(f"ulimit {flag} {value}; " for flag, value in (limits or {}).items())
    variables = [f"{name}={value}" for name, value in (env or {}).items()]
    words = ["bash", "-ec", settings + 'exec env "$@"', "bash", *variables, *command]
    with Subject([word if isinstance(word, bytes) else str(word) for word in words], bufsize=0,
                 stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as subject:
        try:
            line = subject.answer()
            assert line == "ready", f"{command} said {line!r}"
            yield subject
        finally:
            subject.kill()


def ask(command, pid):
    return json.loads(harness.run([harness.HEADROOM, command, "--json", pid], check=True).stdout)


def eventually(look, is_settled):
    """Repeats `look` until `is_settled` accepts its result or time is up, and returns the last."""
    deadline = time.monotonic() + PATIENCE
    while not is_settled(result := look()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


def count_in(report, *states):
    return sum(thread["state"] in states for thread in report["threads"])


def threads_once(pid, count, *states):
    """The report, once that many threads are in one of those states."""
    return eventually(lambda: ask("threads", pid), lambda report: count_in(report, *states) >= count)


def by_name(items):
    return {item["name"]: item for item in items}


def as_user(uid):
    """Options for Popen that run a program as a user who has no other process."""
    if os.geteuid() != 0:
        raise unittest.SkipTest("only root can start a process as another user")
    return {"user": uid, "group": uid, "extra_groups": [], "cwd": "/"}


def spare_uid():
    return 1_000_000 + os.getpid()


def monitors_command(art, *arguments):
    """The command and the environment for Monitors.java."""
    return ([art.dalvikvm, "-cp", art.dex(HERE / "Monitors.java"), "Monitors", *arguments],
            {"LD_LIBRARY_PATH": art.jni_library("monitors", HERE / "monitors.c")})


class CycleCase(unittest.TestCase):
    def assert_one_cycle(self, report, members, bystanders):
        """member-0 waits for member-1, and so on round, and only the bystanders are behind them."""
        self.assertEqual(len(report["deadlocks"]), 1, report["threads"])
        deadlock = report["deadlocks"][0]
        ring = deadlock["threads"]
        self.assertCountEqual([thread["name"] for thread in ring],
                              [f"member-{i}" for i in range(members)])
        for thread, following in zip(ring, ring[1:] + ring[:1]):
            self.assertEqual(thread["owner"], {"tid": following["tid"], "name": following["name"]})
            self.assertEqual(following["name"], f"member-{(int(thread['name'][7:]) + 1) % members}")
        self.assertCountEqual([thread["name"] for thread in deadlock["stuck_behind"]],
                              [f"bystander-{i}" for i in range(bystanders)])
