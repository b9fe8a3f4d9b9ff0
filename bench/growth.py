"""Tables of how a time grows when the input is ten times the size."""

import time
from collections.abc import Iterable, Sequence

from harness import run
from table import print_table

# What is timed; then the small input and its seconds; then the large input and its seconds.
Row = tuple[str, str, float, str, float]


def least_seconds(*command: object, rounds: int = 5) -> float:
    """The command's quickest run, which other work on the machine disturbs least."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        run(command, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def duration(seconds: float) -> str:
    scale, unit = (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs") if seconds >= 1e-6 else (1e9, "ns")
    value = seconds * scale
    return f"{value:,.{1 if value < 100 else 0}f} {unit}"


def print_growth(title: str, rows: Iterable[Row]) -> None:
    def cells(row: Row) -> Sequence[str]:
        what, small, small_time, large, large_time = row
        return [what, small, duration(small_time), large, duration(large_time), f"{large_time / small_time:.1f}x"]

    print_table(title, ["What", "Small input", "Time", "Ten times that", "Time", "Growth"], map(cells, rows))
