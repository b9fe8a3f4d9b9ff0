"""Threads held by stock, by halved stacks and by Headroom; and what a thread costs under pressure."""

from collections.abc import Iterator
from statistics import median

from governed import PYTHON, STACKS_ONLY, fields, governed, run_java
from harness import ART_VERSIONS, BUILD, ROOT, program, run, storm
from table import print_table

HALVED = {bits: BUILD / f"programs/halved{bits}.so" for bits in (32, 64)}
ART_STACKS = {"-s": 1040}


def numbers(command: list, **options: dict) -> list[int]:
    with storm():
        return [int(word) for word in run(command, check=True, **options).stdout.split()]


def row(work: str, stock: int, baseline: int, ours: int) -> list[object]:
    return [work, stock, baseline, ours, f"{ours / stock:.1f}x", f"{ours / baseline:.2f}x"]


def capacity() -> Iterator[list[object]]:
    for version in ART_VERSIONS:
        ways = [{}, {"env": {"ART_PRELOAD": HALVED[32]}}, {"options": STACKS_ONLY}]
        counts = [fields(run_java(version, ["Storm", 1600, 20000, "count"], **way))["threads"] for way in ways]
        yield row(f"32-bit ART {version}, -Xmx512m, 1,600 MB of ballast, stacks only", *counts)

    command = [program("storm", 32), 1000]
    yield row("32-bit C, 1,040K stacks, 1,000 MB left of a full space",
              numbers(command, limits=ART_STACKS)[0],
              numbers(["env", f"LD_PRELOAD={HALVED[32]}", *command], limits=ART_STACKS)[0],
              numbers(governed(command), limits=ART_STACKS)[0])

    command, limit = [PYTHON, ROOT / "bench/storm.py"], {"-v": 1000000}
    stock = numbers(command, limits=limit)[0]
    yield row("python3, ulimit -v 1000000", stock, numbers(command, limits=limit, env={"LD_PRELOAD": HALVED[64]})[0],
              numbers(governed(command), limits=limit)[0])
    yield row("The same with --rule '*=elastic'; the baseline is ulimit -s 512, MALLOC_ARENA_MAX=1", stock,
              numbers(command, limits={**limit, "-s": 512}, env={"MALLOC_ARENA_MAX": 1})[0],
              numbers(governed(command, "--rule", "*=elastic"), limits=limit)[0])


def latency() -> Iterator[list[object]]:
    for bits, kind in ((32, "32-bit, a full space"), (64, "64-bit, RLIMIT_AS")):
        runs = [numbers(governed([program("storm", bits), 800, 5000]), limits=ART_STACKS) for _ in range(5)]
        calm, pressed = (median(times[i] for times in runs) / 1000 for i in (1, 2))
        yield [kind, f"{calm:.1f} µs", f"{pressed:.1f} µs", f"{pressed / calm:.1f}x"]


if __name__ == "__main__":
    print_table("Threads held", ["Work", "Stock", "Halved", "Headroom", "Over stock", "Over halved"], capacity())
    print_table("pthread_create under pressure",
                ["Process", "Calm median", "99th percentile, threads 4,001 to 5,000", "Ratio"], latency())
