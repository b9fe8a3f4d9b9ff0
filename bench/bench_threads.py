"""`headroom threads` beside gdb and jstack, and how the time of `threads`, `top` and `doctor` grows."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator

from governed import governed
from growth import Row, least_seconds, print_growth
from harness import HEADROOM, ROOT, program, run, storm
from table import print_table

sys.path.append(str(ROOT / "tests/inspect"))
from subjects import HERE, started  # noqa: E402

THREADS = 5000
COMMANDS = ["threads", "top -n1", "doctor"]
# The program, its shape, the small size and its unit, and whether it runs under Headroom.
SHAPES = [
    ("waiters", "pool", 1000, "threads of one family", False),
    ("waiters", "pool", 1000, "threads of one family", True),
    ("shapes", "families", 1000, "families", False),
    ("shapes", "creators", 20, "creators among 100,000 symbols", True),
    ("shapes", "mappings", 6000, "mappings", True),
    ("shapes", "locks", 500, "threads, two to a lock", False),
    ("shapes", "chain", 500, "threads in one wait chain", False),
    ("shapes", "deadlocks", 500, "threads in deadlocked pairs", False),
    ("shapes", "inheriting", 50, "the same, on priority-inheriting locks", False),
]


def milliseconds(*command: object, rounds: int = 7) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        run(command, check=True)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def row(process: str, pid: int, peer: list[object], rounds: int) -> list[str]:
    ours, theirs = milliseconds(HEADROOM, "threads", pid), milliseconds(*peer, pid, rounds=rounds)
    return [process, f"{ours:.0f} ms", f"`{peer[0]}`", f"{theirs:,.0f} ms", f"{theirs / ours:.1f}x"]


def beside_peers() -> Iterator[list[str]]:
    with storm(), started(program("waiters"), "pool", THREADS) as subject:
        yield row("C", subject.pid, ["gdb", "-nx", "-batch", "-ex", "info threads", "-p"], rounds=1)
    with tempfile.TemporaryDirectory() as folder:
        run(["javac", "-d", folder, HERE / "Filler.java"], check=True)
        with storm(), started("java", "-cp", folder, "Filler", THREADS) as subject:
            yield row("HotSpot", subject.pid, ["jstack"], rounds=3)


def growth() -> Iterator[Row]:
    for name, shape, small, unit, under_headroom in SHAPES:
        times = []
        for count in (small, 10 * small):
            command = [program(name), shape, count]
            with storm(), started(*(governed(command) if under_headroom else command)) as subject:
                times.append([least_seconds(HEADROOM, *words.split(), subject.pid, rounds=3) for words in COMMANDS])
        for words, small_time, large_time in zip(COMMANDS, *times):
            what = f"`{words}`" + (", governed" if under_headroom else "")
            yield what, f"{small:,} {unit}", small_time, f"{10 * small:,}", large_time


if __name__ == "__main__":
    print_table(f"`headroom threads` on {THREADS:,} threads",
                ["Process", "Headroom", "Peer", "Its time", "Faster by"], beside_peers())
    print_growth("Looking at a live process", growth())
