"""dexcheck beside dexdump, on a usual app with one plugin, and on ten and twenty times that.

The dex files are real apps from Debian's androguard package. Each copy gets packages of its own,
except that every plugin has its copy of the Android support library in common with the host.
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import harness

sys.path.append(str(harness.ROOT / "tests/dex"))
from dexwriter import seal

EXAMPLES = Path("/usr/share/doc/androguard/examples/tests/fdroid")
HOST_APPS = ["org.andstatus.app_254.dex", "net.eneiluj.nextcloud.phonetrack_2.dex"]
PLUGIN_APP = "com.example.trigger_130.dex"
SHARED_PACKAGE = b"Landroid/"  # as the first host and the plugin have it
PLUGINS = 10
RUNS = 4
MB = 1e6
CPU_TICK = 0.01  # the least that GNU time can show


def class_names(dex: bytes) -> list[bytes]:
    _, strings, _, types = struct.unpack_from("<4I", dex, 56)
    count, classes = struct.unpack_from("<2I", dex, 96)

    def word(table: int, index: int, size: int = 4) -> int:
        return struct.unpack_from("<I", dex, table + index * size)[0]

    starts = (word(strings, word(types, word(classes, i, 32))) for i in range(count))
    return [dex[dex.index(b"L", start + 1):dex.index(b"\0", start)] for start in starts]


class App:
    """A dex file whose packages can be renamed without changing the order of its strings."""

    def __init__(self, name: str) -> None:
        self.dex = (EXAMPLES / name).read_bytes()
        self.packages: set[bytes] = set()
        for name in class_names(self.dex):
            if not name.startswith(tuple(self.packages)):
                prefixes = (name[:slash.end()] for slash in re.finditer(rb"\w{4}/", name))
                self.packages.add(next(filter(self.sorts_alone, prefixes), b"no package"))

    def sorts_alone(self, package: bytes) -> bool:
        return self.dex.count(package[:-3]) == self.dex.count(package)

    def copy(self, number: int, shares_with: int | None = None) -> bytes:
        dex = self.dex
        for package in self.packages:
            tag = shares_with if package == SHARED_PACKAGE and shares_with is not None else number
            dex = dex.replace(package, b"%s%02d/" % (package[:-3], tag))
        return seal(dex)


def write_apk(path: Path, dex_files: list[bytes]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as apk:
        for number, dex in enumerate(dex_files, 1):
            apk.writestr(f"classes{number if number > 1 else ''}.dex", dex)
    return path


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: list[str | Path], statuses: set[int]) -> Cost:
    """GNU time starts the command, since a child of Python would count Python's memory as its own."""
    start = time.perf_counter()
    result = subprocess.run(["/usr/bin/time", "-qf", "%U %S %M", *command], stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True, check=False)
    seconds = time.perf_counter() - start
    assert result.returncode in statuses, result.stderr
    user, system, kilobytes = map(float, result.stderr.split()[-3:])
    return Cost(seconds, user + system, int(kilobytes) * 1024)


def print_row(label: str, size: int, files: list[Path]) -> None:
    command = [harness.HEADROOM, "dexcheck", *files]
    report = json.loads(harness.run([*command, "--json"]).stdout)
    turns = [(measure(command, {0, 1}), measure(["dexdump", *files], {0})) for _ in range(RUNS)]
    ours, theirs = map(min, zip(*turns))
    print(f"| {label} | {size / MB:.0f} | {sum(each['classes'] for each in report['inputs']):,} "
          f"| {len(report['findings']):,} | {ours.seconds:.3f} | {ours.cpu_seconds:.2f} "
          f"| {ours.peak_bytes / MB:.0f} | {ours.seconds * 1000 / (size / MB):.1f} "
          f"| {theirs.seconds:.2f} | {theirs.seconds / ours.seconds:.1f}x "
          f"| {theirs.cpu_seconds / max(ours.cpu_seconds, CPU_TICK):.1f}x |", flush=True)


def main(folder: Path) -> None:
    hosts, plugin = [App(name) for name in HOST_APPS], App(PLUGIN_APP)
    print(f"Compressed APKs, both loader orders, {os.cpu_count()} processors, the best of {RUNS} runs each.\n")
    print("| Input | Dex, MB | Classes | Findings | dexcheck, s | CPU, s | Peak, MB | ms per MB "
          "| dexdump, s | Faster by | In CPU time |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
    for host_copies, plugin_count in [(2, 1), (21, PLUGINS), (42, 2 * PLUGINS)]:
        host = [hosts[i % len(hosts)].copy(i) for i in range(host_copies)]
        plugins = [plugin.copy(host_copies + i, shares_with=2 * i) for i in range(plugin_count)]
        files = [write_apk(folder / "host.apk", host),
                 *(write_apk(folder / f"plugin{i}.apk", [dex]) for i, dex in enumerate(plugins))]
        label = f"Host of {sum(map(len, host)) / MB:.0f} MB, {plugin_count} plugin{'s' * (plugin_count > 1)}"
        print_row(label, sum(map(len, host + plugins)), files)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
