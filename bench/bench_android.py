"""The Java API on real ART with no preload, and what installing costs."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import harness
from governed import fields

sys.path.insert(0, str(harness.ROOT / "tests/android"))
import app
import platforms

STORM = ["Storm", 1600, 14000]
HALVED = harness.BUILD / "programs/halved32.so"
LIBRARIES = 300
RUNS = 9


def storm(version: int, *arguments: object, **env: object) -> tuple[int, bool]:
    """The threads held, and whether ART ended well. It logs nothing: its last words take a minute."""
    with harness.storm():
        result = app.run(version, *arguments, *STORM, env={"ANDROID_LOG_TAGS": "*:s", **env}, check=False)
    return fields(result).get("threads", 0), result.returncode == 0


def installed(version: int, baseline: int, name: str, *options: str) -> str:
    threads, clean = storm(version, "Installed", "heap=off", *options)
    return f"{threads} ({threads / baseline:.2f}x {name})" if clean and baseline else "aborted"


def storms() -> None:
    print("| ART | Stock | Halved | `Headroom.install`, stacks only | Fixed at 512K, no ladder |")
    print("|---|---|---|---|---|")
    for version in harness.ART_VERSIONS:
        stock, _ = storm(version)
        halved, _ = storm(version, ART_PRELOAD=HALVED)
        elastic = installed(version, halved, "halved")
        fixed = installed(version, stock, "stock", "stack-size=512K", "elastic=off")
        print(f"| {version} | {stock} | {halved} | {elastic} | {fixed} |")


def copies(library: Path, folder: str) -> list[Path]:
    return [shutil.copy(library, Path(folder, f"libcopy{i}.so")) for i in range(LIBRARIES)]


def report(where: str, results: list) -> None:
    times = sorted(fields(result)["install_us"] / 1000 for result in results)
    print(f"| {where} | {statistics.median(times):.2f} | {times[0]:.2f} to {times[-1]:.2f} |")


def install_times() -> None:
    print(f"\n| First install, with {LIBRARIES} libraries that all need patches | Median ms | Range |")
    print("|---|---|---|")
    for platform in platforms.all_platforms():
        if not platform.emulator:
            with tempfile.TemporaryDirectory() as folder:
                libraries = copies(platform.programs / "libspawner.so", folder)
                report(f"C, {platform.name}", [platform.run("install_time", *libraries) for _ in range(RUNS)])
    with tempfile.TemporaryDirectory() as folder:
        copies(platforms.glibc(32).programs / "libspawner.so", folder)
        for version in harness.ART_VERSIONS:
            path = f"{app.LIBRARIES}:{folder}"
            report(f"Java, ART {version}",
                   [app.run(version, "Api", "installTime", LIBRARIES, libraries=path) for _ in range(RUNS)])


if __name__ == "__main__":
    harness.run(["make", "-C", harness.ROOT, "android-tests"], timeout=600, check=True)
    app.dex()
    storms()
    install_times()
