"""What Headroom costs a program that never runs out of anything."""

from collections.abc import Iterator

from governed import fields, governed, run_java
from harness import ART_VERSIONS, program, run, storm
from table import paired, print_table

ROUNDS = 21


def row(work: str, unit: str, scale: int, stock: float, ours: float, ratio: float) -> list[str]:
    return [work, f"{stock / scale:.1f} {unit}", f"{ours / scale:.1f} {unit}", f"{ratio:.2f}x"]


def native(bits: int, work: str, limits: dict | None = None) -> tuple[float, float, float]:
    command = [program("calm", bits), work]
    return paired(ROUNDS, lambda: float(run(command, limits=limits, check=True).stdout),
                  lambda: float(run(governed(command), limits=limits, check=True).stdout))


def art(version: int) -> tuple[float, float, float]:
    return paired(ROUNDS // 2, lambda: float(run_java(version, ["Calm"]).stdout),
                  lambda: float(run_java(version, ["Calm"], options=[]).stdout))


def times() -> Iterator[list[str]]:
    for bits in (64, 32):
        yield row(f"Create and join, {bits}-bit glibc", "µs", 1000, *native(bits, "threads"))
    for version in ART_VERSIONS:
        yield row(f"Start and join, ART {version}", "µs", 1000, *art(version))
    for bits in (64, 32):
        yield row(f"free and malloc on four threads, {bits}-bit", "ns", 1, *native(bits, "malloc"))
    yield row("The same, 64-bit, under ulimit -v of 16 GB", "ns", 1, *native(64, "malloc", {"-v": 16 << 20}))


def memory() -> Iterator[list[object]]:
    for bits in (64, 32):
        command, limits = [program("calm", bits), "memory"], {"-s": 256}
        with storm():
            stock, ours = (fields(run(c, limits=limits, check=True)) for c in (command, governed(command)))
        extra = {name: ours[name] - stock[name] for name in stock}
        yield [f"{bits}-bit", f"{extra['at_start'] // 1024} KB", f"{extra['first_thread'] // 1024} KB",
               f"{extra['per_thread']} bytes"]


if __name__ == "__main__":
    print_table("Time in calm", ["Work", "Stock", "Headroom", "Ratio"], times())
    print_table("Headroom's own addresses", ["Process", "At start", "With the first thread", "Each further thread"], memory())
