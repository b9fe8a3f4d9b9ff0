"""What the end-to-end tests and the benchmarks share: paths, running programs, and real ART."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build"))
HEADROOM = BUILD / "bin/headroom"
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
RIGS = Path(os.environ.get("RIG_CACHE", CACHE_HOME / "headroom-rigs"))
ART_VERSIONS = (10, 14)


def program(name, bits=64):
    """A program that hr_program() built."""
    return BUILD / "programs" / f"{name}{bits}"


def install_for_others(folder):
    """Copies the command and its libraries to where any user can run them. Returns the command."""
    folder = Path(folder)
    folder.chmod(0o755)
    shutil.copytree(BUILD / "lib/headroom", folder / "lib/headroom", symlinks=True)
    return shutil.copytree(BUILD / "bin", folder / "bin") / "headroom"


def samples():
    """The folder of public sample files beside the checkout. Skips the test without it."""
    folder = ROOT.parent / "shared/samples"
    if not folder.is_dir():
        raise unittest.SkipTest("../shared/samples is not here")
    return folder


def require_rig(path):
    """Skips the test if a rig is not built; with REQUIRE_RIGS, as in CI, fails it."""
    if not path.exists():
        problem = AssertionError if os.environ.get("REQUIRE_RIGS") else unittest.SkipTest
        raise problem(f"{path} is missing: run `make rigs`")
    return path


def run(command, *, env=None, limits=None, timeout=120, input=None, check=False, **options):
    """Runs a command to its end, and returns its status and its output as text.

    `env` is added to the environment, and `limits` is as in {"-v": 1000000} for ulimit. At the
    timeout the command and all that it started are killed. It gets an empty XDG_STATE_HOME of its
    own, unless `env` names one, so that no run learns from another.
    """
    command = [str(word) for word in command]
    if limits:
        settings = "".join(f"ulimit {flag} {value}; " for flag, value in limits.items())
        command = ["bash", "-ec", settings + 'exec "$@"', "bash", *command]
    state = tempfile.TemporaryDirectory(prefix="headroom-state-")
    env = {"XDG_STATE_HOME": state.name, **(env or {})}
    env = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with state, subprocess.Popen(command, env=env, text=True, errors="replace",
                                 start_new_session=True, **{**streams, **options}) as process:
        try:
            output, errors = process.communicate(input, timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output, errors = process.communicate()
            raise AssertionError(f"{command} ran for over {timeout} s\n{output}{errors}") from None
    if check and process.returncode != 0:
        raise AssertionError(f"{command} ended with {process.returncode}\n{output}{errors}")
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


@contextlib.contextmanager
def storm():
    """Holds the machine's one storm lock: two storms at once could use up its process ids."""
    lock = os.open(Path(tempfile.gettempdir()) / "headroom-storm.lock", os.O_CREAT | os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)


class Art:
    """Real 32-bit ART, from tests/rigs/art."""

    def __init__(self, version):
        self.version = version
        self.home = RIGS / f"art{version}"
        require_rig(self.home / "framework/x86/boot.art")
        self.dalvikvm = self.home / "bin/dalvikvm"

    def _cached(self, name, sources, command):
        digest = hashlib.sha256(b"".join(Path(source).read_bytes() for source in sources))
        output = BUILD / "art" / digest.hexdigest()[:16] / name
        if not output.exists():
            output.parent.mkdir(parents=True, exist_ok=True)
            partial = output.with_name(f"{os.getpid()}-{name}")
            run(command(partial), check=True)
            partial.rename(output)
        return output

    def dex(self, *sources):
        """Compiles Java files into one dex file, for any version of ART."""
        return self._cached("app.dex", sources, lambda out: [self.home / "bin/dex", out, *sources])

    def jni_library(self, name, *sources):
        """Compiles C files into libNAME.so, and returns the folder for LD_LIBRARY_PATH."""
        compiler = [Art(min(ART_VERSIONS)).home / "bin/cc", "-O1", "-shared", "-fPIC", "-pthread"]
        return self._cached(f"lib{name}.so", sources, lambda out: [*compiler, "-o", out, *sources]).parent


def main():
    """Runs the calling file's tests. Exits 77, which ctest reports as skipped, if none could run."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    whole = sum(type(test).__name__ != "_SubTest" for test, _ in result.skipped)
    sys.exit(77 if whole >= result.testsRun else 0)
