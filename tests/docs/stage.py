"""A scratch folder that looks like the checkout, with real files under the names that the manual uses."""

import os
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from governed import governed
from harness import BUILD, HEADROOM, ROOT, Art, program, run

sys.path += [str(ROOT / "tests" / area) for area in ("android", "dex", "inspect")]
from dexwriter import ABSTRACT, INTERFACE, PUBLIC, Class, Method, archive, dex  # noqa: E402
from subjects import eventually, monitors_command, started  # noqa: E402

CHECKOUT = [".ci", "CMakeLists.txt", "CMakePresets.json", "Makefile", "android", "bench", "cmake", "include",
            "packaging", "scripts", "src", "tests"]
USUAL_LIMITS = {"-s": 8192, "-c": 0}


def hot_fix(host, patch):
    """Writes an app, and a patch that replaces a class which the app can inline."""
    item = Class("app.Item", [Method("of(int)", None, PUBLIC | ABSTRACT)], access=PUBLIC | INTERFACE)
    old, new = (Class("lib.Price", [Method("of(int)", code, PUBLIC, registers=2)], interfaces=["app.Item"])
                for code in (["divide"], ["nop", "divide"]))
    main = Class("app.Main", [Method("use(int)", ["interface app.Item.of(int)"], registers=2)])
    for path, classes in ((host, [item, main, old]), (patch, [new])):
        path.parent.mkdir(parents=True, exist_ok=True)
        archive(path, {"classes.dex": dex(*classes)})


class Stage(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "build").mkdir()
        for name in CHECKOUT:
            (self.folder / name).symlink_to(ROOT / name)
        for name in ("android", "fuzz", "tests"):
            (self.folder / "build" / name).symlink_to(BUILD / name)
        # ctest finds the tests through this, and leaves the log of the one that is running alone.
        self.write("build/CTestTestfile.cmake", f'subdirs("{BUILD}")\n')

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def shell(self, script, *, env=None, limits=None, check=True, **options):
        path = f"{HEADROOM.parent}:{self.folder}:/usr/bin:{os.environ['PATH']}"
        return run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder, check=check,
                   env={"PATH": path, "TMPDIR": self.folder, **(env or {})},
                   limits={**USUAL_LIMITS, **(limits or {})}, **options)

    def add_app(self):
        (self.folder / "app").symlink_to(program("parser"))

    def add_profile(self):
        run(governed([program("parser")], "--profile", self.folder / "app.profile"), limits=USUAL_LIMITS, check=True)

    def add_crash(self):
        crash = run([program("exhaust"), "threads"], limits={**USUAL_LIMITS, "-v": 300_000}, check=True).stdout
        self.write("crash.txt", crash)
        with zipfile.ZipFile(self.folder / "bugreport.zip", "w") as bugreport:
            bugreport.writestr("bugreport.txt", crash)
        self.write("adb", "#!/bin/sh\n# There is no device.\ncat crash.txt\n").chmod(0o755)

    def add_hot_fix(self):
        hot_fix(self.folder / "app.apk", self.folder / "patch.jar")

    def deadlocked_art(self, *before):
        """The pid of ART, once three threads are in a cycle and two are stuck behind it."""
        command, env = monitors_command(Art(10), "mixed", 3)
        pid = self.enterContext(started(*before, *command, env={**env, "XDG_STATE_HOME": self.folder})).pid
        eventually(lambda: self.shell(f"headroom threads {pid}").stdout, lambda text: text.count('"bystander-') == 2)
        return pid
