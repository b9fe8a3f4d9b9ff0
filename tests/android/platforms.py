"""The libcs that the programs in programs/ run on."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import harness

ANDROID = harness.ROOT / "build/android"


@dataclass
class Platform:
    name: str
    programs: Path
    libraries: list
    launcher: list = field(default_factory=list)

    def run(self, program, *arguments, env=None):
        """Runs a program, and fails unless it succeeds."""
        path = ":".join(str(folder) for folder in [self.programs, *self.libraries])
        command = [*self.launcher, harness.require_rig(self.programs / program), *arguments]
        return harness.run(command, env={"LD_LIBRARY_PATH": path, **(env or {})}, check=True)

    def cases(self, program):
        return self.run(program).stdout.split()


def glibc(bits):
    return Platform(f"glibc {bits}-bit", harness.BUILD / f"programs/got{bits}", [])


def bionic(name, abi, root, launcher):
    build = ANDROID / abi
    libraries = [build / "lib", root / ("system/lib64" if "64" in abi else "system/lib")]
    return Platform(f"{name} {abi}", build / "programs", libraries, launcher)


def rig_bionics():
    arm, arm64 = ANDROID / "armeabi-v7a/rig", ANDROID / "arm64-v8a/rig"
    return [bionic("bionic 9", "armeabi-v7a", arm, ["qemu-arm", arm / "system/bin/loader"]),
            bionic("bionic 10", "arm64-v8a", arm64, ["qemu-aarch64", "-L", arm64])]


def other_bionics():
    """Those under $BIONIC_ROOTS, as NAME/ABI/system: see tests/rigs/bionic/README.md."""
    emulators = {"armeabi-v7a": "qemu-arm", "arm64-v8a": "qemu-aarch64"}
    for root in sorted(Path(os.environ["BIONIC_ROOTS"]).resolve().glob("*/*")):
        linker = root / "system/bin" / ("linker64" if "64" in root.name else "linker")
        launcher = [emulators[root.name], "-L", root] if root.name in emulators else [linker]
        yield bionic(f"bionic {root.parent.name}", root.name, root, launcher)


def all_platforms():
    if "BIONIC_ROOTS" in os.environ:
        return list(other_bionics())
    return [glibc(32), glibc(64), *rig_bionics()]
