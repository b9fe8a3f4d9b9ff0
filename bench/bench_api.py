"""`headroom run`, the C API and the Java API, each on a small input and on ten times that."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from subprocess import CompletedProcess
from typing import NamedTuple

import harness
from governed import fields, governed
from growth import Row, least_seconds, print_growth

sys.path.insert(0, str(harness.ROOT / "tests/android"))
import app  # noqa: E402
import platforms  # noqa: E402

RUNS = 3


class Size(NamedTuple):
    threads: int
    families: int
    rules: int
    libraries: int

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self._asdict().items())


SIZES = Size(100, 15, 3, 30), Size(1000, 150, 30, 300)


def shells(folder: Path) -> Iterator[Row]:
    forms = {"no Headroom": [], "`headroom run`": governed([]),
             "`headroom run --profile`": governed([], "--profile", folder / "profile"),
             "`headroom run --report`": governed([], "--report", folder / "report")}
    loop = 'i=0; while [ $i -lt $0 ]; do /bin/true; i=$((i + 1)); done'
    for what, prefix in forms.items():
        small, large = (least_seconds(*prefix, "sh", "-c", loop, count, rounds=RUNS) for count in (100, 1000))
        yield f"A shell, {what}", "100 children", small, "1,000 children", large
    for what, prefix in list(forms.items())[:2]:
        loop = 'i=0; while [ $i -lt $0 ]; do "$@" /bin/true; i=$((i + 1)); done'
        small, large = (least_seconds("sh", "-c", loop, count, *prefix, rounds=RUNS) for count in (100, 1000))
        yield f"One command at a time, {what}", "100 commands", small, "1,000 commands", large


def calls(run: Callable[[Size, str], CompletedProcess]) -> Iterator[Row]:
    """`run` gets a size and an empty folder, and its program prints CALL=NANOSECONDS for each call."""
    def least(size: Size) -> dict[str, float]:
        runs = []
        for _ in range(RUNS):
            with harness.storm(), tempfile.TemporaryDirectory() as state:
                runs.append(fields(run(size, state)))
        return {call: min(each[call] for each in runs) / 1e9 for call in runs[0] if isinstance(runs[0][call], int)}

    small, large = map(least, SIZES)
    for call in small:
        yield call, f"{SIZES[0].threads:,} threads", small[call], f"{SIZES[1].threads:,} threads", large[call]


def main(folder: Path) -> None:
    harness.run(["make", "-C", harness.ROOT, "android-tests"], timeout=600, check=True)
    print_growth("Starting programs", shells(folder))
    copies = [shutil.copy(platforms.glibc(32).programs / "libspawner.so", folder / f"libcopy{i}.so")
              for i in range(2 * SIZES[1].libraries)]
    sizes = f"with {SIZES[0]}, and with ten times each"

    def c_program(size: Size, state: str) -> CompletedProcess:
        return harness.run([harness.program("api", 32), *size[:3], *copies[:2 * size.libraries]],
                           env={"HEADROOM_PROFILE": f"{state}/profile"}, check=True)

    def java_program(size: Size, state: str) -> CompletedProcess:
        return app.run(min(harness.ART_VERSIONS), "ApiTimes", *size, libraries=f"{app.LIBRARIES}:{folder}",
                       sources=[Path(__file__).parent / "java/ApiTimes.java"], env={"NO_BACKUP_FILES": state})

    print_growth(f"The C API on 32-bit glibc, {sizes}", calls(c_program))
    print_growth(f"The Java API on ART {min(harness.ART_VERSIONS)}, {sizes}", calls(java_program))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        main(Path(work))
