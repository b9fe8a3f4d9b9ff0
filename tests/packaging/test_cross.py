"""Builds for other machines: 32-bit ARM Linux, run under qemu-user; and a host with no -m32."""

import tempfile
import unittest
from pathlib import Path

from governed import fields
from harness import BUILD, ROOT, main, run

ARM = BUILD / "arm-linux"
QEMU = ["qemu-arm", "-L", "/usr/arm-linux-gnueabihf"]
PRELOAD = ["-E", f"LD_PRELOAD={ARM}/lib/headroom/$PLATFORM/libheadroom-preload.so"]
# The others read the size of the process, which under qemu is the emulator's, or fork beside
# running threads, which hangs qemu 7.2 with or without Headroom.
CASES = ["cancelled_while_exiting", "creators_share_a_handle_variable", "tls_destructors", "attributes",
         "main_exits_first", "depth"]


def configure(folder, *settings):
    return run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DHEADROOM_CLI=OFF", *settings], check=True)


class Arm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        configure(ARM, "--toolchain", ROOT / "cmake/LinuxArm.cmake", "-DHEADROOM_COMPANIONS=OFF",
                  "-DCMAKE_BUILD_TYPE=Release")
        run(["cmake", "--build", ARM], check=True, timeout=400)
        for name in ("pthreads", "sized"):
            run(["clang", "--target=arm-linux-gnueabihf", "-march=armv7-a", "-fuse-ld=lld", "-O2", "-D_GNU_SOURCE",
                 f"-I{ROOT}/tests", f"-I{ROOT}/include", ROOT / f"tests/governor/{name}.c", "-o", ARM / name],
                check=True)

    def test_pthreads_stay_pthreads(self):
        for case in CASES:
            with self.subTest(case):
                stock, ours = (run([*QEMU, *preload, ARM / "pthreads", case], check=True, timeout=60)
                               for preload in ([], PRELOAD))
                self.assertEqual((ours.stdout, ours.stderr), (stock.stdout, ""))

    def test_fixed_size_and_a_late_name(self):
        env = {"HEADROOM_STACK_SIZE": "256K", "HEADROOM_RULE": "deep=1M"}
        seen = fields(run([*QEMU, *PRELOAD, ARM / "sized", "thread:a", "thread:deep"], env=env, check=True))
        self.assertIn(seen["a"], range(248, 257))
        self.assertIn(seen["deep"], range(1016, 1025))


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
