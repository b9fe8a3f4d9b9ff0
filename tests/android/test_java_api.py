"""The Java API on real ART, with no preload."""

import os
import re
import unittest

import app
import harness
from governed import fields, governed


class JavaApi(unittest.TestCase):
    def on_each_art(self, *arguments, **options):
        """Runs a case of Api.java, which checks itself."""
        for version in harness.ART_VERSIONS:
            with self.subTest(art=version):
                app.run(version, "Api", *arguments, **options)

    def test_status_says_why(self):
        self.on_each_art("statusSaysWhy", flags=["-Xcheck:jni"])

    def test_a_context_without_files(self):
        self.on_each_art("contextWithoutFiles", flags=["-Xint"])

    def test_fixed_size_and_rules_by_full_name(self):
        self.on_each_art("fixedSizeAndRules", flags=["-Xint", "-Xcheck:jni"])

    def test_listener_and_snapshot(self):
        self.on_each_art("listenerAndSnapshot", flags=["-Xcheck:jni"])

    def test_observing(self):
        self.on_each_art("observingSaysWhatItWouldDo")

    def test_uninstall_with_trimmed_threads(self):
        self.on_each_art("uninstallWithTrimmedThreads", flags=["-Xint"])

    def test_beside_another_sdk(self):
        for order in ["first", "last", "between"]:
            self.on_each_art("besideAnotherSdk", order, flags=["-Xint"])

    def test_rounds_while_threads_start(self):
        self.on_each_art("rounds", os.environ.get("ROUNDS", 300))

    def test_a_failed_probe_changes_nothing(self):
        for oddity, cause in [("unknown", "layout is unknown"), ("ambiguous", "more than one place")]:
            env = {"ART_PRELOAD": app.LIBRARIES / "libodd_art.so", "ODD_ART": oddity}
            self.on_each_art("refusal", cause, flags=["-Xint"], env=env)

    def test_a_missing_library_is_a_status(self):
        self.on_each_art("refusal", "did not load", flags=["-Xint"], libraries=harness.BUILD)

    def test_it_leaves_a_governed_process_alone(self):
        self.on_each_art("refusal", "governed already", flags=["-Xint"], before=governed([]))

    def test_the_push_backlog(self):
        for version in harness.ART_VERSIONS:
            with self.subTest(art=version):
                app.dex()
                with harness.storm():
                    stock = app.run(version, "PushBacklog", "without", flags=["-Xint"], check=False)
                    result = app.run(version, "PushBacklog", "with", flags=["-Xint"])
                self.assertIn("pthread_create", fields(stock)["died"])
                self.assertAlmostEqual(fields(stock)["handled"] + 30, 1100, delta=80)
                seen = fields(result)
                self.assertEqual((seen["handled"], seen["family"]), (1357, "firebase-iid-executor"))
                self.assertGreaterEqual(seen["least_depth"], seen["calm_depth"])
                self.assertRegex(result.stdout, "I/Headroom: dev.headroom.sample: installed")
                self.assertRegex(result.stdout, "W/Headroom: PRESSURE: .*firebase-iid-executor")

    def test_the_builder_covers_every_option(self):
        options = re.findall(r'^HR_\w+\(\w+, "([^"]+)"', (harness.ROOT / "src/governor/options.def").read_text(), re.M)
        builder = (harness.ROOT / "android/java/dev/headroom/Config.java").read_text()
        self.assertIn("min-stack", options)
        self.assertEqual([name for name in options if f'"{name}"' not in builder], [])


if __name__ == "__main__":
    harness.main()
