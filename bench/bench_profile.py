"""What measuring, watching for overflows and keeping a profile cost."""

import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

from governed import governed, run_java
from harness import ART_VERSIONS, HEADROOM, program, run
from table import paired, print_table

ROUNDS = 21


def row(work: str, stock: float, ours: float, ratio: float) -> list[str]:
    return [work, f"{stock / 1000:.1f} µs", f"{ours / 1000:.1f} µs", f"{ratio:.2f}x"]


def native(bits: int, *options: object) -> tuple[float, float, float]:
    command = [program("calm", bits), "threads"]
    return paired(ROUNDS, lambda: float(run(command, check=True).stdout),
                  lambda: float(run(governed(command, *options), check=True).stdout))


def art(version: int, *options: object) -> tuple[float, float, float]:
    return paired(ROUNDS // 3, lambda: float(run_java(version, ["Calm"]).stdout),
                  lambda: float(run_java(version, ["Calm"], options=list(options)).stdout))


def threads(profile: Path) -> Iterator[list[str]]:
    for bits in (64, 32):
        yield row(f"{bits}-bit glibc, no profile", *native(bits))
        yield row(f"{bits}-bit glibc, measuring", *native(bits, "--profile", profile))
        yield row(f"{bits}-bit glibc, measuring and watching at 256K", *native(bits, "--profile", profile, "--stack-size", "256K"))
    for version in ART_VERSIONS:
        yield row(f"ART {version}, measuring", *art(version, "--profile", profile))


def cpu_seconds(command: list) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def advise(folder: Path) -> Iterator[list[object]]:
    families = "".join(f"family name=job-{i:x} full_kb=1040 peak_kb={8 + i} threads={i} created=9\n" for i in range(100))
    for count in (100, 10_000):
        fleet = folder / "fleet"
        fleet.write_text(("headroom-profile 1\n" + families) * count)
        base, ours, ratio = paired(3, lambda: cpu_seconds(["sort", "-u", "--parallel=1", fleet]),
                                   lambda: cpu_seconds([HEADROOM, "advise", fleet]))
        yield [count, f"{base * 1000:.0f} ms", f"{ours * 1000:.0f} ms", f"{ratio:.2f}x"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table("Create and join", ["Process", "Stock", "Headroom", "Ratio"], threads(Path(scratch, "profile")))
        print_table("headroom advise, in CPU time", ["Profiles of 100 families", "sort -u", "advise", "Ratio"], advise(Path(scratch)))
