"""What the tests of the profile share: a scratch profile, and the programs that dive."""

import tempfile
import unittest
from pathlib import Path
from urllib.parse import unquote

from governed import governed
from harness import Art, program, run

JAVA = Path(__file__).parent / "java"
STACK_KB = 1040
FIXED = ("--stack-size", "256K")


def facts(path):
    """The lines of a profile, as dictionaries. Fails unless the file is whole."""
    text = Path(path).read_text()
    assert text.startswith("headroom-profile 1\n") and text.endswith("\n"), repr(text)
    lines = []
    for kind, *pairs in map(str.split, text.splitlines()[1:]):
        values = dict(pair.split("=", 1) for pair in pairs)
        lines.append({"kind": kind, **{key: unquote(value) if key in ("name", "library") else int(value)
                                       for key, value in values.items()}})
    return lines


class ProfileTest(unittest.TestCase):
    def setUp(self):
        self.fresh()

    def fresh(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.profile = self.folder / "app.profile"

    def each(self, cases):
        """Gives each case a profile of its own."""
        for case in cases:
            self.fresh()
            yield case

    def native(self, *steps, options=(), bits=64, named=True, **settings):
        options = [*options, *(["--profile", self.profile] if named else [])]
        limits = {"-s": STACK_KB, **settings.pop("limits", {})}
        return run(governed([program("diver", bits), *steps], *options), limits=limits, **settings)

    def java(self, version, *steps, options=(), flags=()):
        art = Art(version)
        command = [art.dalvikvm, *flags, "-cp", art.dex(JAVA / "Diver.java"), "Diver", *steps]
        return run(governed(command, *options, "--profile", self.profile), check=True,
                   env={"LD_LIBRARY_PATH": art.jni_library("depth", JAVA / "depth.c")})

    def family(self, name):
        (found,) = (fact for fact in facts(self.profile) if fact.get("name") == name)
        return found

    def overflows(self):
        return [fact for fact in facts(self.profile) if "overflow_kb" in fact]
