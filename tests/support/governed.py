"""Runs programs under `headroom run`, and the thread storms that tests and benchmarks share."""

from harness import HEADROOM, ROOT, Art, run, storm

JAVA = ROOT / "tests/governor/java"
PYTHON = "/usr/bin/python3"
STACKS_ONLY = ["--no-heap"]  # the options that leave every other rung off


def governed(command, *options):
    return [HEADROOM, "run", *options, "--", *command]


def headroom_lines(result):
    return [line for line in result.stderr.splitlines() if line.startswith("headroom: ")]


def fields(result):
    """A program's NAME=VALUE lines, with numbers as numbers."""
    pairs = (line.split("=", 1) for line in result.stdout.splitlines() if "=" in line)
    return {name: int(value) if value.lstrip("-").isdigit() else value for name, value in pairs}


def run_java(version, arguments, *, options=None, env=None):
    """Runs a class of tests/governor/java on ART: under Headroom, if `options` is a list."""
    art = Art(version)
    command = [art.dalvikvm, "-Xmx512m", "-cp", art.dex(*sorted(JAVA.glob("*.java"))), *arguments]
    env = {"LD_LIBRARY_PATH": art.jni_library("space", JAVA / "space.c"), **(env or {})}
    with storm():
        return run(command if options is None else governed(command, *options), env=env, check=True)
