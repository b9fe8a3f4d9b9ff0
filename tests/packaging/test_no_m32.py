"""A build on a host whose compiler has no -m32."""

import tempfile
import unittest
from pathlib import Path

from harness import ROOT, main, run


def configure(folder, *settings):
    return run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DHEADROOM_CLI=OFF", *settings], check=True)


class No32BitCompiler(unittest.TestCase):
    def test_says_what_is_left_out(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        compiler = folder / "cc"
        compiler.write_text('#!/bin/sh\ncase " $* " in *" -m32 "*) exit 1 ;; esac\nexec cc "$@"\n')
        compiler.chmod(0o755)
        self.assertIn("32-bit programs are left out",
                      " ".join(configure(folder / "build", f"-DCMAKE_C_COMPILER={compiler}").stderr.split()))
        self.assertNotIn("-m32", (folder / "build/build.ninja").read_text())


if __name__ == "__main__":
    main()
