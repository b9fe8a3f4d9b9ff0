#!/usr/bin/python3
"""tidy.py FILE.c...: runs clang-tidy once on each file, from the top of the checkout.

A file that the build compiles several ways is checked the first way. One that it does not compile
takes the flags in the nearest compile_flags.txt, with paths relative to that file.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def build_flags() -> dict[Path, list[str]]:
    flags: dict[Path, list[str]] = {}
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        kept = ("-D", "-I", "-U", "-std", "-m32")
        chosen = [word for word in words if word.startswith(kept)]
        chosen += [f"-isystem{after}" for word, after in zip(words, words[1:]) if word == "-isystem"]
        flags.setdefault(Path(entry["file"]).resolve(), chosen)
    return flags


def tidy(source: Path, flags: list[str] | None) -> bool:
    folder = Path.cwd()
    if flags is None:
        lists = [parent / "compile_flags.txt" for parent in source.parents]
        nearest = next((path for path in lists if path.exists()), None)
        flags, folder = (nearest.read_text().split(), nearest.parent) if nearest else ([], folder)
    command = ["clang-tidy", "--quiet", str(source), "--", *flags]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    flags = build_flags()
    sources = [Path(name).resolve() for name in sys.argv[1:]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: tidy(source, flags.get(source)), sources))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
