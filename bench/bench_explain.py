"""Times `headroom explain` on logcats of up to 1 GB, beside `grep -E` on the same messages."""

import json
import os
import random
import re
import tempfile
from pathlib import Path

import harness

TABLE = harness.ROOT / "src/explain/messages.def"
MB = 1_000_000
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


def measure(command: list[str | Path], folder: Path) -> tuple[float, float, str]:
    """The best CPU seconds, the peak megabytes and the output."""
    best = float("inf")
    usage = folder / "usage"
    for _ in range(ROUNDS):
        before = os.times()
        timed = ["/usr/bin/time", "-f", "%M", "-o", usage, *command]
        output = harness.run(timed, env={"LC_ALL": "C"}, check=True).stdout
        after = os.times()
        best = min(best, sum(after[2:4]) - sum(before[2:4]))
    return max(best, 0.01), int(usage.read_text()) / 1000, output


def main() -> None:
    print("| logcat | MB | explain, MB/s | grep -E, MB/s | explain / grep | explain's peak MB |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log, patterns = folder / "logcat.txt", folder / "patterns"
        patterns.write_text(grep_patterns())
        for label, size in (("threadtime", 1000 * MB), ("Android Studio", 200 * MB), ("threadtime", 50 * MB)):
            write_log(log, FORMATS[label], size)
            megabytes = log.stat().st_size / MB
            ours, peak, verdict = measure([harness.HEADROOM, "explain", "--json", log], folder)
            theirs, _, count = measure(["grep", "-E", "-c", "-f", patterns, log], folder)
            if json.loads(verdict)["cause"] != "address-space" or int(count) != 1:
                raise SystemExit("the one failure in the log was not found")
            print(f"| {label} | {megabytes:,.0f} | {megabytes / ours:,.0f} | {megabytes / theirs:,.0f} "
                  f"| {theirs / ours:.2f}x | {peak:.1f} |", flush=True)


if __name__ == "__main__":
    main()
