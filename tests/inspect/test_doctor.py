"""`headroom doctor` against the truth: each program is then made to start threads until refused."""

import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import harness
from harness import HEADROOM, program
from subjects import HERE, as_user, ask, by_name, eventually, spare_uid, started

TOLERANCE = 0.05


def setUpModule():
    """Copies the programs to where any user can run them."""
    global FOLDER
    FOLDER = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    harness.install_for_others(FOLDER)
    for path in (program("filler", 64), program("filler", 32), program("filler_musl", ""),
                 HERE / "filler.py"):
        shutil.copy(path, FOLDER)
    harness.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", FOLDER, HERE / "Filler.java"], check=True)


def c(first, stack_kb, habit="none", build=64):
    return [FOLDER / f"filler{build}", first, stack_kb, habit]


def python(first, stack_kb):
    return [sys.executable, "-BS", FOLDER / "filler.py", first, stack_kb]


def hotspot(stack, first=40, java="java"):
    return [java, "-Xmx64m", f"-Xss{stack}", "-XX:-UsePerfData", "-XX:+SuppressFatalErrorMessage",
            "-XX:ReservedCodeCacheSize=32m", f"-XX:ErrorFile={FOLDER}/hs_err.log", "-cp", FOLDER, "Filler", first]


def crowded(bits=64, **settings):
    return {"LD_PRELOAD": harness.BUILD / f"programs/libcrowd{bits}.so", **settings}


class Doctor(unittest.TestCase):
    def check(self, title, command, binding, limit, room=None, **options):
        """`room` sets RLIMIT_AS to so many bytes above the program's use, once it is ready."""
        with self.subTest(title), started(*command, stderr=subprocess.DEVNULL, **options) as subject:
            if room:
                used = by_name(ask("doctor", subject.pid)["limits"])["RLIMIT_AS"]["used"]
                harness.run(["prlimit", "--pid", subject.pid, f"--as={used + room}"], check=True)
            report = ask("doctor", subject.pid)
            with harness.storm():
                real = int(re.findall(rb"^\d+$", subject.communicate(b"\n", timeout=120)[0], re.M)[-1])
            predicted = report["threads_left"]
            print(f"| {limit} | {title} | {predicted} | {real} | {predicted / real - 1:+.1%} |", flush=True)
            self.assertEqual(report["binding"], binding)
            self.assertEqual([row["name"] for row in report["limits"] if row["binds"]], [limit])
            self.assertLessEqual(abs(predicted - real), TOLERANCE * real, report["new_thread"])
            self.assertEqual(report["smaller_stacks_help"],
                             binding == "address-space" and self.can_shrink(report), report["advice"])
            return report

    @staticmethod
    def can_shrink(report):
        return report["new_thread"]["stack"] > (300 if report["runtime"] else 100) * 1024

    def test_address_limit(self):
        def check(title, command, kilobytes, **options):
            return self.check(title, command, "address-space", "RLIMIT_AS", limits={"-v": kilobytes, "-s": 8192},
                              **options)
        check("C, default stacks", c(4, 0), 2_000_000)
        check("C, no threads yet", c(0, 0), 1_000_000)
        check("C, 256K", c(20, 256), 200_000)
        check("C that mallocs", c(3, 1024, "malloc"), 1_500_000, env={"MALLOC_ARENA_MAX": 12})
        check("C with a buffer each", c(20, 512, "buffer"), 400_000)
        check("C, 32-bit", c(20, 1024, "malloc", 32), 500_000)
        check("C, 32-bit, all running", c(2, 512, "spin", 32), 200_000)
        check("C, musl", c(20, 0, "malloc", "_musl"), 100_000)
        check("Python, arenas bind", python(2, 0), 1_000_000)
        check("Python, default stacks", python(30, 0), 3_000_000, env={"MALLOC_ARENA_MAX": 16})
        check("Python, 256K, one arena", python(30, 256), 300_000, env={"MALLOC_ARENA_MAX": 1})

    def test_address_limit_on_hotspot(self):
        for stack, room in (("256k", 200), ("2m", 800)):
            report = self.check(f"HotSpot -Xss{stack}", hotspot(stack), "address-space", "RLIMIT_AS",
                                room=room << 20, env={"MALLOC_ARENA_MAX": 16})
        self.assertIn("java -Xss512k ...", [advice["command"] for advice in report["advice"]])

    def test_full_32_bit_space(self):
        def check(title, command, **options):
            return self.check(title, command, "address-space", "address space", **options)
        check("C, default stacks", c(4, 0, build=32), limits={"-s": 8192})
        check("C, 3 GB space", ["setarch", "i686", "-3", *c(20, 4096, "malloc", 32)])
        report = check("C, fragmented", c(20, 1040, build=32), env=crowded(32, BALLAST_MB=1500, HOLES_MB=700))
        self.assertTrue(any("fragmented" in advice["text"] for advice in report["advice"]))

    def test_full_32_bit_space_on_hotspot(self):
        java = harness.require_rig(harness.RIGS / "hotspot32/bin/java")
        for stack, ballast in (("320k", 3300), ("2m", 2500)):
            self.check(f"HotSpot -Xss{stack}", hotspot(stack, java=java), "address-space", "address space",
                       env=crowded(32, BALLAST_MB=ballast))

    def test_full_32_bit_space_on_art(self):
        for version in harness.ART_VERSIONS:
            art = harness.Art(version)
            crowd = harness.BUILD / "programs/libcrowd32.so"
            self.check(f"ART {version}", [art.dalvikvm, "-Xmx512m", "-cp", art.dex(HERE / "Filler.java"), "Filler", 40],
                       "address-space", "address space", env={"ART_PRELOAD": crowd, "BALLAST_MB": 2000})

    def test_user_task_limit(self):
        for title, command in (("C", c(20, 256)), ("Python", python(20, 256)),
                               ("HotSpot -Xss256k", hotspot("256k")), ("HotSpot -Xss2m", hotspot("2m"))):
            self.check(title, command, "task-limit", "RLIMIT_NPROC", limits={"-u": 400}, **as_user(spare_uid()))

    def test_mapping_table(self):
        if int(Path("/proc/sys/vm/max_map_count").read_text()) > 2_000_000:
            self.skipTest("vm.max_map_count is too large to fill")
        for title, command in (("C", c(20, 256)), ("C with a buffer each", c(20, 256, "buffer")),
                               ("Python, default stacks", python(30, 0)), ("Python, 256K", python(30, 256)),
                               ("Python, arenas to come", python(2, 0)),
                               ("HotSpot -Xss256k", hotspot("256k")), ("HotSpot -Xss2m", hotspot("2m"))):
            self.check(title, command, "map-count", "max_map_count", env=crowded(MAPPINGS_LEFT=1800))
        # As on a machine with 8 cores, where most arenas are still to come.
        self.check("Python, 64 arenas", python(2, 0), "map-count", "max_map_count",
                   env=crowded(MAPPINGS_LEFT=1800, MALLOC_ARENA_MAX=64))

    def test_descriptors_and_data(self):
        self.check("C with a descriptor each", c(20, 256, "descriptor"), "fd-limit", "RLIMIT_NOFILE",
                   limits={"-n": 300})
        self.check("C", c(20, 1024), "address-space", "RLIMIT_DATA", limits={"-d": 300_000})

    def test_a_few_unrelated_descriptors_do_not_bind(self):
        for threads, descriptors in ((10, 14), (20, 27)):
            holder = ["bash", "-c", f'for _ in {{1..{descriptors}}}; do exec {{fd}}</dev/null; done; exec "$@"', "bash"]
            with self.subTest(threads), started(*holder, *c(threads, 256), limits={"-n": 1024}) as subject:
                self.assertNotEqual(ask("doctor", subject.pid)["binding"], "fd-limit")

    def test_the_command_that_it_gives_works(self):
        with started(*c(4, 1024), limits={"-Sv": 100_000}) as subject:
            before = ask("doctor", subject.pid)
            harness.run(before["advice"][-1]["command"].split(), check=True)
            self.assertGreater(int(subject.carry_on()), 2 * before["threads_left"])

    def test_without_a_pid_it_judges_the_shell(self):
        limits = {"-v": 1_000_000, "-s": 8192}
        report = json.loads(harness.run([HEADROOM, "doctor", "--json"], limits=limits, check=True).stdout)
        with started(*c(0, 0), limits=limits) as subject:
            real = int(subject.carry_on())
        self.assertEqual(report["binding"], "address-space")
        self.assertLessEqual(abs(report["threads_left"] - real), TOLERANCE * real)
        text = harness.run([HEADROOM, "doctor"], limits=limits, check=True).stdout
        self.assertRegex(text, re.compile(r"^> RLIMIT_AS .*^    ulimit -s 2048$", re.M | re.S))

    def test_thousands_of_families_stay_apart(self):
        names = ["".join(letters) for letters in itertools.product("abcdefghijklmnopqrstu", repeat=3)]
        with harness.storm(), started(program("waiters"), "names", *names) as subject:
            report = eventually(lambda: ask("top", subject.pid), lambda seen: len(seen["families"]) > len(names))
        self.assertEqual(len(report["families"]), len(names) + 1)

    def test_root_is_not_held_to_the_user_limit(self):
        as_user(0)
        with started(*c(4, 256), limits={"-u": 1}) as subject:
            self.assertFalse(by_name(ask("doctor", subject.pid)["limits"])["RLIMIT_NPROC"]["enforced"])

    def test_another_users_process_still_has_limits(self):
        with started(*c(4, 0), limits={"-v": 1_000_000, "-s": 8192}) as subject:
            result = harness.run([FOLDER / "bin/headroom", "doctor", "--json", subject.pid], check=True,
                                 **as_user(spare_uid()))
            report = json.loads(result.stdout)
            self.assertEqual([note["id"] for note in report["notes"]], ["no-permission"])
            self.assertEqual(report["threads_left"], int(subject.carry_on()))


if __name__ == "__main__":
    harness.main()
