"""The report in an app: the Java API on real ART, and the C API on real bionic."""

import json
import os
import sys
import tempfile
from pathlib import Path

import harness
from subjects import HERE, CycleCase, by_name

sys.path.append(str(HERE.parent / "android"))
import app  # noqa: E402
import platforms  # noqa: E402

app.SOURCES += [HERE / "ReportingApp.java"]


class AppReport(CycleCase):
    def run_app(self, version, scene, env):
        libraries = f"{app.LIBRARIES}:{harness.Art(version).jni_library('monitors', HERE / 'monitors.c')}"
        return app.run(version, "ReportingApp", scene, flags=["-Xint", "-Xcheck:jni"], libraries=libraries,
                       env=env).stdout

    def test_a_deadlock_with_the_main_thread(self):
        for version in harness.ART_VERSIONS:
            with self.subTest(art=version):
                report = json.loads(self.run_app(version, "deadlock", {}).splitlines()[-1])
                self.assertIn("calls-closed", [note["id"] for note in report["notes"]])
                (deadlock,) = report["deadlocks"]
                self.assertCountEqual([(thread["family"], thread["state"]) for thread in deadlock["threads"]],
                                      [("main", "monitor"), ("a-rival-with-a-long-name", "monitor")])

    def test_a_storm_is_heard_of_and_its_end_is_saved(self):
        crowd = {"ART_PRELOAD": harness.BUILD / "programs/libcrowd32.so", "BALLAST_MB": 2000}
        for version in harness.ART_VERSIONS:
            with self.subTest(art=version), tempfile.TemporaryDirectory() as folder, harness.storm():
                os.chmod(folder, 0o777)
                output = self.run_app(version, "storm", {"NO_BACKUP_FILES": folder, **crowd})
                self.assertIn(f"saved {folder}/headroom-report.json", output)
                report = json.loads(Path(folder, "headroom-report.json").read_text())
                family = report["families"][0]
                self.assertEqual((report["reason"], family["name"]), ("failure", "firebase-iid-executor"))
                self.assertTrue(any("ReportingApp.onPushMessage" in frame for frame in family["creator"]["java_stack"]))
                self.assertGreater(family["shrunk"], 100)

    def test_the_c_api_on_each_libc(self):
        for platform in platforms.all_platforms():
            with self.subTest(platform.name):
                report = json.loads(platform.run("reporting").stdout)
                self.assertEqual((report["bits"], report["libc"]), (platform.bits, platform.name.split()[0]))
                self.assertGreater(report["threads_left"], 0)
                self.assertEqual(report["threads_created"], 2)
                if platform.emulator:  # it has no process_vm_readv, and shows the host's calls
                    continue
                self.assertEqual(by_name(report["families"])["member-#"]["creator"]["start"]["symbol"], "member")
                self.assert_one_cycle(report, 2, 0)


if __name__ == "__main__":
    harness.main()
