"""Times `headroom explain` on logcats of up to 1 GB, beside `grep -E` on the same messages, and on other shapes."""

import json
import random
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import harness
from cost import MB, Command, least_cpu, print_shapes
from explain_shapes import SHAPES
from table import print_table

TABLE = harness.ROOT / "src/explain/messages.def"
ROUNDS = 2
TAGS = ["ActivityManager", "chatty", "OkHttp", "WifiService", "SurfaceFlinger", "art", "PackageManager"]
LINES = [
    "Displayed com.example.app{n}/.MainActivity: +{n}ms",
    "uid={n}(com.example.app) RenderThread identical {n} lines",
    "<-- 200 OK https://api.example.com/v2/items?page={n} ({n}ms, unknown-length body)",
    "Background concurrent copying GC freed {n}({n}KB) AllocSpace objects, 0(0B) LOS objects, 49% free",
    "Failed to find provider info for com.example.provider{n}",
    "\tat com.example.app.Worker{n}.run(Worker.java:{n})",
    "Process com.example.app{n} (pid {n}) has died: cch CEM",
    "Skipped {n} frames!  The application may be doing too much work on its main thread.",
    "could not create a thread-local cache of {n} bytes; allocation of memory continues",
    "onResume",
]
CRASH = 'Throwing OutOfMemoryError "pthread_create (1040KB stack) failed: Try again" (VmSize 4192344 kB)'
FORMATS = {
    "threadtime": "01-02 03:04:05.678 {pid:5} {tid:5} W {tag:8}: {text}\n",
    "Android Studio": "2024-01-02 03:04:05.678 {pid:5}-{tid:<5} {tag:23} com.example.app       W  {text}\n",
}


def grep_patterns() -> str:
    """The table's patterns as extended regular expressions, one a line."""
    rows = re.findall(r'^[A-Z]+\((?:[A-Z]+, )?"((?:[^"\\]|\\.)*)"', TABLE.read_text(), re.M)
    directives = {"s": ".*", "t": ".*", "e": "", "$": "", "x": "[0-9a-f]+", "n": "[0-9]+[KMGkB]*"}
    patterns = []
    for row in rows:
        plain = re.sub(r"[][(){}.*+?|]", r"\\\g<0>", row.replace('\\"', '"'))
        patterns.append(re.sub(r"%(.)", lambda match: directives.get(match[1], "[0-9]+"), plain))
    return "\n".join(patterns)


def write_log(path: Path, form: str, size: int) -> None:
    chance = random.Random(1)
    lines = []
    for _ in range(min(size // 100, 100_000)):
        pid = chance.randrange(1000, 30000)
        text = chance.choice(LINES).format(n=chance.randrange(30000))
        lines.append(form.format(pid=pid, tid=pid + 1, tag=chance.choice(TAGS), text=text))
    block = "".join(lines).encode()
    with path.open("wb") as log:
        for _ in range(max(1, round(size / len(block)))):
            log.write(block)
        log.write(form.format(pid=999, tid=999, tag="art", text=CRASH).encode())


def beside_grep(folder: Path) -> Iterator[list[str]]:
    log, patterns = folder / "logcat.txt", folder / "patterns"
    patterns.write_text(grep_patterns())
    explain, grep = [harness.HEADROOM, "explain", "--json", log], ["grep", "-E", "-c", "-f", patterns, log]
    for label, size in (("threadtime", 1000 * MB), ("Android Studio", 200 * MB), ("threadtime", 50 * MB)):
        write_log(log, FORMATS[label], size)
        megabytes = log.stat().st_size / MB
        verdict, count = (harness.run(each, env={"LC_ALL": "C"}, check=True).stdout for each in (explain, grep))
        if json.loads(verdict)["cause"] != "address-space" or int(count) != 1:
            raise SystemExit("the one failure in the log was not found")
        ours, theirs = (least_cpu(each, rounds=ROUNDS) for each in (explain, grep))
        yield [label, f"{megabytes:,.0f}", f"{megabytes / ours.cpu_seconds:,.0f}", f"{megabytes / theirs.cpu_seconds:,.0f}",
               f"{theirs.cpu_seconds / ours.cpu_seconds:.2f}x", f"{ours.peak_bytes / MB:.1f}"]


def explain_as(form: str, files: list[Path]) -> Command:
    options = {"text": [], "--json": ["--json"], "--html": ["--html", files[0].with_name("page.html")]}
    return [harness.HEADROOM, "explain", *options[form], *files]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table("headroom explain beside grep, in CPU time",
                    ["logcat", "MB", "explain, MB/s", "grep -E, MB/s", "explain / grep", "explain's peak MB"],
                    beside_grep(Path(scratch)))
        print_shapes("headroom explain on other shapes", SHAPES, Path(scratch), explain_as)
