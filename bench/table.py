"""What the benchmarks share."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as it is measured."""
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for cells in rows:
        print("| " + " | ".join(f"{c:,}" if isinstance(c, int) else str(c) for c in cells) + " |", flush=True)


def paired(rounds: int, base: Callable[[], float], ours: Callable[[], float]) -> tuple[float, float, float]:
    """Measures the two in turn. Returns each one's median, and the median of their ratios."""
    pairs = [(base(), ours()) if i % 2 else (ours(), base())[::-1] for i in range(rounds)]
    return median(a for a, _ in pairs), median(b for _, b in pairs), median(b / a for a, b in pairs)
