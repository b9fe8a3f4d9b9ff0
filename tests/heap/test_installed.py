"""The large rungs of an installed Headroom: WebView's on real bionic, and the Java API on real ART."""

import sys
import unittest

import harness

sys.path.append(str(harness.ROOT / "tests/android"))
import app  # noqa: E402
import platforms  # noqa: E402


class Installed(unittest.TestCase):
    def test_webview_and_malloc_on_bionic(self):
        for platform in platforms.all_platforms():
            for case in platform.cases("webview") if platform.system else []:
                if not (platform.loader and case.startswith("load")):  # the rig's loader cannot
                    with self.subTest(platform=platform.name, case=case):
                        print(platform.name, case, platform.run_case("webview", case))

    def test_the_java_api(self):
        for version in harness.ART_VERSIONS:
            for case in "controls", "onDemand", "offAndOn", "slowCheck":
                with self.subTest(art=version, case=case):
                    app.run(version, "LargeApi", case, flags=["-Xcheck:jni"])


if __name__ == "__main__":
    harness.main()
