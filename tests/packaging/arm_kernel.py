"""arm_kernel.py [GLOB...]: boots Debian's 32-bit ARM kernel under qemu-system, and runs arm_guest.py on it.

qemu-user cannot stand in for this: its /proc describes the emulator, so no waiting thread can be trimmed.
"""

import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import arm
from harness import RIGS, ROOT, run

MACHINE = RIGS / "armhf/machine"
MOST_SECONDS = 3600
PASSED = "arm_guest.py passed"
PROGRAMS = ["canaries", "diver", "elastic", "filler", "governed_app", "pthreads", "pthreads_big_tls",
            "pthreads_time64_", "sized", "waiters"]
TARGETS = ["unit_tests", "headroom_cli", "headroom_preload_native", *(f"{name}32" for name in PROGRAMS)]
INIT = """#!/bin/bash
export PATH=/usr/bin:/bin:/usr/sbin:/sbin:/busybox HOME=/root LANG=C.UTF-8
export PYTHONPATH={root}/tests/support BUILD_DIR={build}
mkdir -p /busybox /dev /proc /root /sys /tmp
chmod 1777 /tmp
/bin/busybox --install -s /busybox
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mkdir /dev/pts
mount -t devpts pts /dev/pts
uname -srm
python3 -u {root}/tests/packaging/arm_guest.py {globs} && echo {passed}
poweroff -f
"""


def make_initramfs(folder, globs):
    """The checkout and the build keep their paths, since the programs find libraries by them."""
    root = shutil.copytree(MACHINE, folder / "root", symlinks=True, ignore=shutil.ignore_patterns("boot"))
    for part in (ROOT / "bench", ROOT / "tests", arm.ARM / "bin", arm.ARM / "lib", arm.ARM / "programs", arm.ARM / "tests"):
        shutil.copytree(part, root / part.relative_to("/"), symlinks=True,
                        ignore=shutil.ignore_patterns("CMakeFiles"))
    (root / "init").write_text(INIT.format(root=shlex.quote(str(ROOT)), build=shlex.quote(str(arm.ARM)),
                                           globs=shlex.join(globs), passed=PASSED))
    (root / "init").chmod(0o755)
    run(["sh", "-c", "find . | cpio --quiet -o -H newc -R 0:0 > ../initramfs"], cwd=root, check=True)
    return folder / "initramfs"


def boot(initramfs):
    """Copies the machine's console to ours, and returns whether the tests passed."""
    (kernel,) = MACHINE.glob("boot/vmlinuz-*")
    # Its clock counts instructions, so that the tests' time limits hold however slow the emulation is.
    command = ["timeout", "--foreground", str(MOST_SECONDS), "qemu-system-arm", "-machine", "virt,highmem=off",
               "-cpu", "cortex-a15", "-icount", "shift=2,sleep=off", "-m", "2G", "-nic", "none", "-nographic",
               "-no-reboot", "-kernel", kernel, "-initrd", initramfs, "-append", "console=ttyAMA0 loglevel=2 panic=-1"]
    passed = False
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          errors="replace") as machine:
        for line in machine.stdout:
            print(line, end="", flush=True)
            passed |= line.strip() == PASSED
    return passed


if __name__ == "__main__":
    for part in ("sysroot", "machine"):
        run([ROOT / "tests/rigs/armhf/build.sh", RIGS, part], check=True, timeout=1200)
    arm.build(*TARGETS)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if boot(make_initramfs(Path(scratch), sys.argv[1:])) else 1)
