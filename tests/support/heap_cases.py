"""Runs tests/heap/java on real ART, for the heap's tests and its benchmark."""

from governed import fields, governed, headroom_lines
from harness import BUILD, ROOT, Art, run

SOURCES = sorted((ROOT / "tests/heap/java").glob("*.java"))


def run_heap(version, *arguments, options=(), flags=(), env=None, limits=None):
    """Returns what a class printed, with Headroom's own lines as `said`. `options=None` is stock."""
    art = Art(version)
    command = [art.dalvikvm, "-Xmx512m", *flags, "-cp", art.dex(*SOURCES), *arguments]
    env = {"LD_LIBRARY_PATH": BUILD / "programs/art", **(env or {})}
    result = run(command if options is None else governed(command, *options), env=env, limits=limits,
                 timeout=60, check=True)
    return {**fields(result), "said": "\n".join(headroom_lines(result))}
