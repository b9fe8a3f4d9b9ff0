"""Takes Java sources the way that a device does: dex, profile, compile ahead of time, run."""

import re
from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent
CROSSED = "Inlined method resolution crossed dex file boundary"
# Any fatal check counts. ART 14 can also fault while it words one.
ABORTS = ["Runtime aborting", "GetResolvedMethodErrorString"]
# The second is a wait, until the run is killed, for a lock whose owner is no thread.
FAULTS = ["SIGSEGV", "No such thread id for suspend"]
# The JIT must neither inline nor collect code: either can keep an inline cache out of the profile.
EAGER_PROFILER = ["-Xjitsaveprofilinginfo", "-Xps-save-resolved-classes-delay-ms:1",
                  "-Xjitwarmupthreshold:32", "-Xjitthreshold:512", "-Xjitinitialsize:32m",
                  "-Xcompiler-option", "--inline-max-code-units=0"]
# ART looks for addr2line under this folder. Without it, an abort is seconds quicker.
QUICK_ABORT = {"ANDROID_BUILD_TOP": HERE}


def write_sources(folder, sources, second_dex=(), compile_only=()):
    """Saves Java classes, each given as its source, for build(). Returns the jar to come."""
    folder.mkdir(parents=True)
    for source in sources:
        name = re.search(r"\b(?:class|interface) (\w+)", source)[1]
        (folder / f"{name}.java").write_text(source)
    moves = [f"{name} classes2\n"
             for name in second_dex] + [f"{name} unused\n" for name in compile_only]
    (folder / "moves.txt").write_text("".join(moves))
    return folder.with_suffix(".jar")


def build(jars):
    tools = harness.Art(10).home / "tools"
    harness.run(["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                 "-cp", tools / "com.android.dx.jar", HERE / "BuildAll.java",
                 tools / "core-classes.jar", *(jar.with_suffix("") for jar in jars)],
                check=True, timeout=3600)
    for jar in jars:
        jar.chmod(0o444)  # ART 14 refuses writable code


class Device:
    def __init__(self, version):
        self.art = harness.Art(version)
        self.driver = harness.Art(10).dex(HERE / "Driver.java")

    def _drive(self, options, *arguments, **settings):
        # ART can deadlock while it dumps its threads, after it has logged why it aborts.
        return harness.run([
            "timeout", "-sKILL", "40", self.art.dalvikvm, *options, "-cp", self.driver, "Driver",
            *arguments
        ], limits={"-c": 0}, env=QUICK_ABORT, **settings)

    def train(self, jar):
        """Runs the jar alone under ART's profiler, and returns the profile."""
        profile = jar.with_suffix(f".{self.art.version}.prof")
        profile.touch()
        self._drive(EAGER_PROFILER, "train", profile, jar, check=True)
        assert profile.stat().st_size > 0, "ART wrote no profile"
        return profile

    def compile(self, jar, profile=None):
        """dex2oat, on the jar alone: `speed-profile` with a profile, else `speed`."""
        home = self.art.home
        odex = jar.parent / "oat/x86" / f"{jar.stem}.odex"
        odex.parent.mkdir(parents=True, exist_ok=True)
        how = ["--compiler-filter=speed-profile", f"--profile-file={profile}"] if profile else [
            "--compiler-filter=speed"]
        boot = f"{home}/framework/core.jar:{home}/framework/icu4j.jar"
        roots = ["ANDROID_ROOT", "ANDROID_RUNTIME_ROOT", "ANDROID_ART_ROOT", "ANDROID_I18N_ROOT"]
        harness.run([home / "libexec/dex2oat", "--runtime-arg", f"-Xbootclasspath:{boot}",
                     f"--boot-image={home}/framework/boot.art", "--instruction-set=x86", "-j1",
                     "--class-loader-context=PCL[]", f"--dex-file={jar}", f"--oat-file={odex}", *how],
                    env={**dict.fromkeys(roots, home), "ANDROID_DATA": home / "data",
                         "LD_LIBRARY_PATH": home / "lib"}, check=True, timeout=900)
        return odex

    def run(self, mode, host, patch, target_sdk=28):
        return self._drive([f"-Xtarget-sdk-version:{target_sdk}", "-Xusejit:false"], mode, host, patch)
