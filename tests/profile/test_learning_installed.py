"""The profile of an installed Headroom: the Java API on real ART, and the C API on real bionic."""

import sys

import harness
from governed import fields
from harness import ART_VERSIONS
from learning import ProfileTest, facts

sys.path.append(str(harness.ROOT / "tests/android"))
import app  # noqa: E402
import platforms  # noqa: E402


class App(ProfileTest):
    def fresh(self):
        super().fresh()
        self.profile = self.folder / "headroom.profile"

    def launch(self, *steps, version=ART_VERSIONS[0]):
        self.last = app.run(version, "LearningApi", *steps, flags=["-Xint", "-Xcheck:jni"], check=False,
                            env={"NO_BACKUP_FILES": self.folder})
        self.assertEqual(self.last.returncode, "uncaught" in fields(self.last), self.last)
        return fields(self.last)

    def test_overflow_is_heard_and_remembered(self):
        for version in self.each(ART_VERSIONS):
            with self.subTest(version=version):
                self.assertLess(self.launch("install", "diveAndListen", version=version)["stack_kb"], 256)
                self.assertRegex(self.last.stdout, "W/Headroom: OVERFLOW: .*'diver-#=keep'")
                self.assertEqual(self.launch("install", "dive", version=version)["stack_kb"], 1040)

    def test_remote_switch(self):
        self.assertEqual(self.launch("install", "disable", "dive")["stack_kb"], 1040)
        self.assertIn("disabled", self.launch("install")["why_not"])
        self.assertEqual(self.launch("enable", "install")["why_not"], "null")
        self.assertEqual(self.launch("install")["why_not"], "null")
        self.launch("disable", "install")
        self.assertLess(self.launch("install", "enable", "dive")["stack_kb"], 256)

    def test_uncaught_exceptions_turn_it_off(self):
        for _ in range(3):
            seen = self.launch("install", "work", "crash")
            self.assertEqual((seen["why_not"], seen["uncaught"]), ("null", "IllegalStateException"))
        self.assertIn("crashed", self.launch("install", "enable", "dive")["why_not"])
        self.assertEqual(fields(self.last)["stack_kb"], 1040)

    def test_out_of_memory_after_a_clamp_raises_the_floor(self):
        for version in ART_VERSIONS:
            for step, ending in self.each([("allocateAndSwallow", "swallowed"), ("allocateOrDie", "uncaught")]):
                with self.subTest(version=version, step=step):
                    first = self.launch("install", "clamp", "collect", step, version=version)
                    self.assertEqual((first["limit_mb"], ending in first), (64, True))
                    second = self.launch("install", "clamp", step, version=version)
                    self.assertEqual((second["limit_mb"], ending in second), (128, False))

    def test_collections_alone_are_not_out_of_memory(self):
        self.assertEqual(self.launch("install", "clamp", "collect", "save")["saved"], "true")
        self.assertEqual(self.overflows(), [])

    def test_heap_peak_raises_the_floor(self):
        self.launch("install", "allocate", "work", "save")
        self.assertIn(self.launch("install", "clamp")["limit_mb"], range(200, 220))

    def test_it_saves_by_itself_after_a_collection(self):
        self.launch("install", "work", "idle", "collect")
        self.assertIn("peak_kb", self.family("worker"))


class Native(ProfileTest):
    def test_each_libc(self):
        for platform in self.each(platforms.all_platforms()):
            with self.subTest(platform=platform.name):
                runs = [fields(platform.run("on_bionic", self.profile, 700)) for _ in range(2)]
                owns_stacks = platform.bits == 32 or not platform.system
                self.assertEqual(runs, [{"reported": 1} if owns_stacks else {"reached_kb": 700}, {"reached_kb": 700}])
                (family,) = (fact for fact in facts(self.profile) if fact["kind"] == "family")
                self.assertIn(family["peak_kb"], range(700, 750))


if __name__ == "__main__":
    harness.main()
