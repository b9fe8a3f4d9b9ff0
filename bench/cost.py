"""What a command costs, and how that grows with its input."""

import resource
import subprocess
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from growth import Row, print_growth

MB = 1_000_000
ROUNDS = 3
Command = Sequence[str | Path]


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command, statuses: Collection[int] = (0,)) -> Cost:
    """GNU time starts the command, since a child of Python would count Python's memory as its own."""
    start, cpu_start = time.perf_counter(), children_seconds()
    result = subprocess.run(["/usr/bin/time", "-qf", "%M", *command], env={"LC_ALL": "C", "PATH": "/usr/bin"},
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False, timeout=120)
    if result.returncode not in statuses:
        raise SystemExit(f"{command[0]} ended with status {result.returncode}: {result.stderr}")
    return Cost(time.perf_counter() - start, children_seconds() - cpu_start, int(result.stderr.split()[-1]) * 1024)


def least_cpu(command: Command, statuses: Collection[int] = (0,), rounds: int = ROUNDS) -> Cost:
    return min((measure(command, statuses) for _ in range(rounds)), key=lambda cost: cost.cpu_seconds)


@dataclass
class Shape:
    """A kind of input. `write` saves `count` units of it in a folder, and returns the files."""

    name: str
    unit: str
    small: int
    write: Callable[[Path, int], list[Path]]
    forms: Sequence[str]


def print_shapes(title: str, shapes: Iterable[Shape], folder: Path,
                 command: Callable[[str, list[Path]], Command], statuses: Collection[int] = (0,)) -> None:
    """Times `command(form, files)` for each form of each shape, on a small input and on ten times that."""
    def rows(shape: Shape) -> Iterable[Row]:
        inputs = []
        for count in (shape.small, 10 * shape.small):
            place = folder / f"{shape.write.__name__}{count}"
            place.mkdir()
            inputs.append((f"{count:,} {shape.unit}", shape.write(place, count)))
        for form in shape.forms:
            (few, small), (many, large) = ((label, least_cpu(command(form, files), statuses)) for label, files in inputs)
            yield (f"{shape.name}; {form}", f"{few} ({small.peak_bytes / MB:.0f} MB)", small.cpu_seconds,
                   f"{many} ({large.peak_bytes / MB:.0f} MB)", large.cpu_seconds)

    print_growth(f"{title}: CPU time, and peak memory in brackets", (row for shape in shapes for row in rows(shape)))
