"""The native tests for 32-bit ARM Linux, under qemu-user. arm_kernel.py runs those that need a real kernel."""

import sys
import tempfile
from pathlib import Path

import arm
from governed import fields, headroom_lines
from harness import ROOT, main, run

sys.path.append(str(ROOT / "tests/android"))
from platforms import LIKE_BIONIC

PROGRAMS = arm.ARM / "programs"
INSTALLING = PROGRAMS / "got32"
PRELOAD = {"LD_PRELOAD": arm.ARM / "lib/headroom/$PLATFORM/libheadroom-preload.so"}
TARGETS = ["unit_tests", "headroom_preload_native", "pthreads32", "sized32", "diver32",
           "got_pressure32", "got_installing32", "got_spawner32", "got_patching32", "got_victim_lazy32",
           "got_victim_now32"]
SKIPS = {
    **arm.NOT_FOR_ARM,
    "any_amount_of_memory_gives_a_report_that_adds_up": "it counts threads, and qemu-user has one of its own",
    "forks": "a fork beside running threads hangs qemu-user 7.2, with or without Headroom",
}


def emulate(program, *arguments, env=None, stack_kb=1024, check=True):
    libraries = ":".join(str(folder) for folder in [*arm.LIBRARIES, INSTALLING, arm.ARM / "lib/headroom/v7l"])
    with tempfile.TemporaryDirectory() as root:  # qemu looks here first for each file
        Path(root, "lib").symlink_to(arm.SYSROOT / "lib")
        # This size would be the emulator's. With a constant one, pthreads.c checks all but growth.
        Path(root, "proc/self").mkdir(parents=True)
        Path(root, "proc/self/statm").write_text("1000\n")
        env = {"LD_LIBRARY_PATH": libraries, "EMULATED_ROOT": root, **(env or {})}
        settings = [word for name, value in env.items() for word in ("-E", f"{name}={value}")]
        return run(["qemu-arm", "-L", root, *settings, program, *arguments], limits={"-s": stack_kb, "-c": 0},
                   check=check, timeout=60)


class Arm(arm.Cases):
    skips = SKIPS

    @classmethod
    def setUpClass(cls):
        arm.build(*TARGETS)

    def check_installed(self, program, env):
        def passes(case):
            self.assertIn("passed", fields(emulate(INSTALLING / program, case, env={**LIKE_BIONIC, **env})))

        self.check_each(emulate(INSTALLING / program).stdout.split(), passes)

    def test_units(self):
        self.check_units(arm.ARM, lambda program: emulate(program, check=False))

    def test_pthreads_stay_pthreads(self):
        def compare(case):
            stock, ours = (emulate(PROGRAMS / "pthreads32", case, env=env, stack_kb=4096) for env in ({}, PRELOAD))
            self.assertEqual((ours.stdout, ours.stderr), (stock.stdout, ""))

        self.check_each(emulate(PROGRAMS / "pthreads32", "--list").stdout.split(), compare)

    def test_fixed_size_and_a_late_name(self):
        env = {**PRELOAD, "HEADROOM_STACK_SIZE": "256K", "HEADROOM_RULE": "deep=1M"}
        seen = fields(emulate(PROGRAMS / "sized32", "thread:a", "thread:deep", env=env))
        self.assertIn(seen["a"], range(248, 257))
        self.assertIn(seen["deep"], range(1016, 1025))

    def test_overflow_at_a_guard_happens_once(self):
        profile = Path(self.enterContext(tempfile.TemporaryDirectory()), "profile")
        env = {**PRELOAD, "HEADROOM_STACK_SIZE": "256K", "HEADROOM_PROFILE": profile}
        first = emulate(PROGRAMS / "diver32", "deep=700", "other", env=env, check=False)
        self.assertNotEqual(first.returncode, 0)  # qemu-user takes a fault that is sent on for its own, and exits
        self.assertNotIn("other_stack_kb", fields(first))
        self.assertRegex(headroom_lines(first)[0], "'deep-1'.* 1024K to 256K")
        seen = fields(emulate(PROGRAMS / "diver32", "deep=700", "other", env=env))
        self.assertEqual((seen["deep_stack_kb"], seen["other_stack_kb"]), (1024, 256))

    def test_patching(self):
        self.check_installed("patching", {"VICTIM": "libvictim_lazy.so"})

    def test_installing(self):
        self.check_installed("installing", {"ROUNDS": 100})

    def test_in_a_full_address_space(self):
        # The program writes the files of /proc that show a thread waiting: see android/programs/emulated_proc.h.
        self.check_installed("pressure", {})


if __name__ == "__main__":
    main()
