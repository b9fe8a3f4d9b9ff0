"""What measuring, watching for overflows and keeping a profile cost."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from cost import Command, Shape, measure, print_shapes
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


def advise(folder: Path) -> Iterator[list[object]]:
    families = "".join(f"family name=job-{i:x} full_kb=1040 peak_kb={8 + i} threads={i} created=9\n" for i in range(100))
    for count in (100, 10_000):
        fleet = folder / "fleet"
        fleet.write_text(("headroom-profile 1\n" + families) * count)
        base, ours, ratio = paired(3, lambda: measure(["sort", "-u", "--parallel=1", fleet]).cpu_seconds,
                                   lambda: measure([HEADROOM, "advise", fleet]).cpu_seconds)
        yield [count, f"{base * 1000:.0f} ms", f"{ours * 1000:.0f} ms", f"{ratio:.2f}x"]


def distinct_families(folder: Path, count: int) -> list[Path]:
    """Each device has ten families of its own, all storms; half are native, and share ten libraries."""
    (folder / "fleet").write_text("".join(
        "headroom-profile 1\n" * (i % 10 == 0) + f"family name=job-{i} full_kb=1040 peak_kb={8 + i % 90} threads={100 + i % 7}"
        + f" library=libwork{i // 2 % 10}.so start={i}" * (i % 2) + "\n" for i in range(count)))
    return [folder / "fleet"]


def separate_files(folder: Path, count: int) -> list[Path]:
    paths = [folder / str(device) for device in range(count)]
    for device, path in enumerate(paths):
        path.write_text("headroom-profile 1\n" + "".join(
            f"family name=job-{(device + i * i) % 500} full_kb=1040 peak_kb={8 + device % 90} threads=4\n" for i in range(20)))
    return paths


def advise_as(form: str, files: list[Path]) -> Command:
    return [HEADROOM, "advise", *([] if form == "text" else [form]), *files]


SHAPES = [Shape("No two devices alike", "families", 10_000, distinct_families, ["text", "--json"]),
          Shape("A file for each device", "files", 2000, separate_files, ["text"])]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table("Create and join", ["Process", "Stock", "Headroom", "Ratio"], threads(Path(scratch, "profile")))
        print_table("headroom advise, in CPU time", ["Profiles of 100 families", "sort -u", "advise", "Ratio"], advise(Path(scratch)))
        print_shapes("headroom advise on other shapes", SHAPES, Path(scratch), advise_as)
