"""`headroom threads` beside gdb and jstack, and how its time grows with the threads."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator

from harness import HEADROOM, ROOT, program, run, storm
from table import print_table

sys.path.append(str(ROOT / "tests/inspect"))
from subjects import HERE, started  # noqa: E402

THREADS = 5000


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


def growth() -> Iterator[list[str]]:
    for threads in (50, 500, 2500, THREADS, 10000):
        cells = [f"{threads:,}"]
        for prefix in ([], [HEADROOM, "run", "--"]):
            with storm(), started(*prefix, program("waiters"), "pool", threads) as subject:
                taken = milliseconds(HEADROOM, "threads", subject.pid, rounds=5)
            cells += [f"{taken:.0f} ms", f"{1000 * taken / threads:.0f} µs"]
        yield cells


if __name__ == "__main__":
    print_table(f"`headroom threads` on {THREADS:,} threads",
                ["Process", "Headroom", "Peer", "Its time", "Faster by"], beside_peers())
    print_table("`headroom threads` by size",
                ["Threads", "Plain", "Per thread", "Governed", "Per thread"], growth())
