"""The libcs that the programs in programs/ run on."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import harness
from governed import fields

ANDROID = harness.ROOT / "build/android"
EMULATORS = {"armeabi-v7a": "qemu-arm", "arm64-v8a": "qemu-aarch64"}
# With a stack limit of 1 MB, this makes glibc's threads cost what bionic's do.
LIKE_BIONIC = {"GLIBC_TUNABLES": "glibc.pthread.stack_cache_size=0:glibc.malloc.arena_max=1"}


@dataclass
class Platform:
    name: str
    bits: int
    programs: Path
    libraries: list
    loader: Path = None  # the rig's, where Android's own is missing
    emulator: str = None
    system: Path = None

    def run(self, program, *arguments, env=None):
        """Runs a program, and fails unless it succeeds."""
        path = ":".join(str(folder) for folder in [self.programs, *self.libraries])
        env = {"LD_LIBRARY_PATH": path, **(env or {})}
        command = [*filter(None, [self.loader]), harness.require_rig(self.programs / program), *arguments]
        if not self.emulator:
            return harness.run(command, env={**LIKE_BIONIC, **env}, limits={"-s": 1024}, check=True,
                               cwd=self.system)
        with tempfile.TemporaryDirectory() as root:  # qemu looks here first for each file
            Path(root, "system").symlink_to(self.system)
            return harness.run([self.emulator, "-L", root, *command], check=True,
                               env={"EMULATED_ROOT": root, **env})

    def cases(self, program):
        names = self.run(program).stdout.split()
        assert names, f"{program} lists no cases"
        return names

    def run_case(self, program, case, env=None):
        """Returns the figures that the case printed."""
        seen = fields(self.run(program, case, env=env))
        assert seen.pop("passed", False), f"{case} did not reach its end"
        return seen


def glibc(bits):
    folder = harness.BUILD / "lib/headroom" / ("i686" if bits == 32 else "x86_64")
    return Platform(f"glibc {bits}-bit", bits, harness.BUILD / f"programs/got{bits}", [folder])


def bionic(version, abi, system):
    bits, suffix = (64, "64") if "64" in abi else (32, "")
    loader = None if (system / f"bin/linker{suffix}").exists() else system / "bin/loader"
    libraries = [ANDROID / abi / "stripped", system / f"lib{suffix}"]
    return Platform(f"bionic {version} {abi}", bits, ANDROID / abi / "programs", libraries, loader,
                    EMULATORS.get(abi), system)


def all_platforms():
    """With BIONIC_ROOTS, those under it instead: see tests/rigs/bionic/README.md."""
    if "BIONIC_ROOTS" in os.environ:
        systems = sorted(Path(os.environ["BIONIC_ROOTS"]).resolve().glob("*/*/system"))
        assert systems, "BIONIC_ROOTS holds no NAME/ABI/system"
        return [bionic(system.parts[-3], system.parts[-2], system) for system in systems]
    rigs = [(9, "armeabi-v7a"), (10, "arm64-v8a")]
    return [glibc(32), glibc(64), *(bionic(v, abi, ANDROID / abi / "rig/system") for v, abi in rigs)]
