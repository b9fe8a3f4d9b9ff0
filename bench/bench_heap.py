"""What the heap rung gives a burst of mallocs and a thread storm, beside stock and Patrons' policy."""

import json
from collections.abc import Iterator
from statistics import median

from governed import fields, run_java
from harness import ART_VERSIONS, BUILD
from heap_cases import run_heap
from table import print_table

RUNS = 5
BLOCK_MB, STEP_MB = 8, 32
LOW_FLOOR = ["--heap-floor", "64M"]


def runs(version: int, case: str, options: list[str] | None) -> list[dict]:
    return [run_heap(version, "Cases", case, options=options) for _ in range(RUNS)]


def middle(seen: list[dict], field: str) -> int:
    return median(run[field] for run in seen)


def bursts() -> Iterator[list[object]]:
    for version in ART_VERSIONS:
        patrons = runs(version, "patrons", None)
        stock = middle(patrons, "at_once")
        yield [version, "Stock", stock, 0, "", 512]
        yield [version, "Patrons' policy, within the burst", stock, 0, "", 512]
        late = f"after {middle(patrons, 'checks')} checks, 90 s or more; each follows a failure"
        yield [version, "Patrons' policy, in the end", middle(patrons, "mb"), middle(patrons, "mb") - stock, late,
               "512, no longer true"]
        for title, options in ("Headroom", []), ("Headroom, --heap-floor 64M", LOW_FLOOR):
            seen = runs(version, "burst", options)
            assert not any(run["after_failure"] for run in seen), "a malloc failed before the last"
            yield [version, title, middle(seen, "mb"), middle(seen, "mb") - stock, "at once", middle(seen, "limit")]


def rescues(run: dict) -> list[int]:
    """The microseconds of the mallocs that clamped: one for each step, among those that it let in."""
    freed = 2 * (512 - run["limit"])
    return sorted(json.loads(run["microseconds"])[-freed // BLOCK_MB - 1:])[-freed // STEP_MB:]


def times() -> Iterator[list[object]]:
    for version in ART_VERSIONS:
        each = [rescues(run) for run in runs(version, "burst", [])]
        typical, slowest = median(time for run in each for time in run), median(max(run) for run in each)
        quiet = median(max(rescues(run)) for run in runs(version, "burstBetweenCollections", []))
        setup = middle(runs(version, "setupCost", []), "setup_microseconds")
        yield [version, *(f"{microseconds / 1000:.2f} ms" for microseconds in (typical, quiet, slowest, setup))]


def storms() -> Iterator[list[object]]:
    for version in ART_VERSIONS:
        ways = [{}, {"env": {"ART_PRELOAD": BUILD / "programs/halved32.so"}}, {"options": []}]
        stock, halved, ours = (fields(run_java(version, ["Storm", 1600, 20000, "count"], **way))["threads"]
                               for way in ways)
        yield [version, stock, halved, ours, f"{ours / halved:.2f}x"]


if __name__ == "__main__":
    print_table("A burst of 8 MB mallocs, with -Xmx512m and 40 MB live",
                ["ART", "Policy", "MB held", "Over stock", "When", "maxMemory(), MB"], bursts())
    print_table("Time of the heap rung",
                ["ART", "Median rescue", "Slowest of a run, between collections", "Slowest, when one may be running",
                 "Set-up, once, on its own thread"], times())
    print_table("Threads held with the heap rung, 1,600 MB of ballast",
                ["ART", "Stock", "Halved", "Headroom", "Over halved"], storms())
