"""The cross build of Headroom and its tests for 32-bit ARM Linux, and what both ways of running it share."""

import re
import unittest

from harness import BUILD, RIGS, ROOT, require_rig, run

ARM = BUILD / "arm-linux"
SYSROOT = RIGS / "armhf/sysroot"
LIBRARIES = [SYSROOT / folder / "arm-linux-gnueabihf" for folder in ("lib", "usr/lib")]
NOT_FOR_ARM = {
    "each_limit_binds_when_it_is_the_tightest": "it describes a 64-bit process, which a 32-bit reader cannot hold",
    "executable_stacks": "it runs x86 instructions",
}


def build(*targets):
    require_rig(SYSROOT)
    env = {"PKG_CONFIG_SYSROOT_DIR": SYSROOT, "PKG_CONFIG_LIBDIR": LIBRARIES[1] / "pkgconfig"}
    run(["cmake", "-S", ROOT, "-B", ARM, "-G", "Ninja", "--toolchain", ROOT / "cmake/LinuxArm.cmake",
         f"-DCMAKE_SYSROOT={SYSROOT}", "-DCMAKE_BUILD_TYPE=Release", "-DHEADROOM_COMPANIONS=OFF",
         "-DHEADROOM_TESTS=ON"], env=env, check=True)
    run(["cmake", "--build", ARM, "--target", *targets, "--", "--quiet"], env=env, check=True, timeout=500)


class Cases(unittest.TestCase):
    skips = NOT_FOR_ARM

    def check_each(self, names, check):
        self.assertTrue(names)
        for name in names:
            with self.subTest(name):
                if name in self.skips:
                    self.skipTest(self.skips[name])
                check(name)

    def check_units(self, folder, start):
        """Runs each cmocka program of the build in `folder` with `start`, and judges its cases one by one."""
        programs = {path.name: path for path in sorted(folder.glob("tests/*/test_*")) if path.is_file()}

        def check_program(name):
            result = start(programs[name])
            output = result.stdout + result.stderr
            self.assertRegex(output, r"\d+ test\(s\) run")
            passed = re.findall(r"\[ +OK \] (\w+)", output)
            self.check_each(re.findall(r"\[ RUN +\] (\w+)", output), lambda case: self.assertIn(case, passed, output))

        self.check_each(programs, check_program)
