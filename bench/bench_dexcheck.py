"""dexcheck beside dexdump, on a usual app with one plugin, and on ten and twenty times that; then other shapes.

The dex files are real apps from Debian's androguard package. Each copy gets packages of its own,
except that every plugin has its copy of the Android support library in common with the host.
"""

import json
import os
import re
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import harness
from cost import MB, Command, measure, print_shapes
from dexcheck_shapes import SHAPES
from table import print_table

sys.path.append(str(harness.ROOT / "tests/dex"))
from dexwriter import archive, seal

EXAMPLES = Path("/usr/share/doc/androguard/examples/tests/fdroid")
HOST_APPS = ["org.andstatus.app_254.dex", "net.eneiluj.nextcloud.phonetrack_2.dex"]
PLUGIN_APP = "com.example.trigger_130.dex"
SHARED_PACKAGE = b"Landroid/"  # as the first host and the plugin have it
PLUGINS = 10
RUNS = 4
RAN = {0, 1}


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
    return archive(path, {f"classes{number if number > 1 else ''}.dex": dex for number, dex in enumerate(dex_files, 1)})


def row(label: str, size: int, files: list[Path]) -> list[object]:
    command = [harness.HEADROOM, "dexcheck", *files]
    report = json.loads(harness.run([*command, "--json"]).stdout)
    turns = [(measure(command, RAN), measure(["dexdump", *files])) for _ in range(RUNS)]
    ours, theirs = map(min, zip(*turns))
    return [label, round(size / MB), sum(each["classes"] for each in report["inputs"]), len(report["findings"]),
            f"{ours.seconds:.3f}", f"{ours.cpu_seconds:.2f}", round(ours.peak_bytes / MB),
            f"{ours.seconds * 1000 / (size / MB):.1f}", f"{theirs.seconds:.2f}",
            f"{theirs.seconds / ours.seconds:.1f}x", f"{theirs.cpu_seconds / ours.cpu_seconds:.1f}x"]


def beside_dexdump(folder: Path) -> Iterator[list[object]]:
    hosts, plugin = [App(name) for name in HOST_APPS], App(PLUGIN_APP)
    for host_copies, plugin_count in [(2, 1), (21, PLUGINS), (42, 2 * PLUGINS)]:
        host = [hosts[i % len(hosts)].copy(i) for i in range(host_copies)]
        plugins = [plugin.copy(host_copies + i, shares_with=2 * i) for i in range(plugin_count)]
        files = [write_apk(folder / "host.apk", host),
                 *(write_apk(folder / f"plugin{i}.apk", [dex]) for i, dex in enumerate(plugins))]
        label = f"Host of {sum(map(len, host)) / MB:.0f} MB, {plugin_count} plugin{'s' * (plugin_count > 1)}"
        yield row(label, sum(map(len, host + plugins)), files)


def dexcheck_as(form: str, files: list[Path]) -> Command:
    option, _, file = form.partition(" ")
    options = [] if form == "text" else [option, files[0].with_name(file)] if file else [option]
    return [harness.HEADROOM, "dexcheck", *options, *files]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(f"headroom dexcheck on compressed APKs: both orders, {os.cpu_count()} processors, the best of {RUNS} runs",
                    ["Input", "Dex, MB", "Classes", "Findings", "dexcheck, s", "CPU, s", "Peak, MB", "ms per MB",
                     "dexdump, s", "Faster by", "In CPU time"], beside_dexdump(Path(scratch)))
        print_shapes("headroom dexcheck on other shapes", SHAPES, Path(scratch), dexcheck_as, RAN)
