"""The AAR, its Maven folder and the sample APK."""

import hashlib
import io
import json
import re
import tempfile
import unittest
import zipfile
from xml.etree import ElementTree

import harness
from app import AAR

ABIS = {"armeabi-v7a": "ARM", "arm64-v8a": "AArch64", "x86": "Intel 80386", "x86_64": "X86-64"}
APK = AAR.with_name("headroom-sample.apk")


def output(*command):
    return harness.run(command, check=True).stdout


class Packages(unittest.TestCase):
    def setUp(self):
        self.aar = self.enterContext(zipfile.ZipFile(harness.require_rig(AAR)))
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def test_each_library(self):
        api = set(re.findall(r"^\w.*\b(headroom_\w+)\(", (harness.ROOT / "include/headroom.h").read_text(), re.M))
        for abi, machine in ABIS.items():
            with self.subTest(abi=abi):
                library = self.aar.extract(f"jni/{abi}/libheadroom.so", self.folder)
                elf = output("readelf", "-hldW", library)
                self.assertRegex(elf, f"Machine:.*{machine}")
                self.assertEqual(set(re.findall(r"LOAD .* (0x\w+)$", elf, re.M)), {"0x4000"})
                self.assertEqual(set(re.findall(r"NEEDED.*\[(.*)\]", elf)) - {"libm.so"}, {"libc.so", "libdl.so"})
                self.assertIn("(HASH)", elf)  # Android 5 cannot read the GNU one
                self.assertNotRegex(elf, "TEXTREL|RUNPATH|RPATH| TLS ")
                self.assertEqual(set(output("llvm-nm", "-Dj", "--defined-only", library).split()), api | {"JNI_OnLoad"})

    def test_size(self):
        self.assertLessEqual(self.aar.getinfo("jni/armeabi-v7a/libheadroom.so").file_size, 96 * 1024)

    def test_prefab(self):
        module = "prefab/modules/headroom"
        self.assertEqual(json.loads(self.aar.read("prefab/prefab.json"))["name"], "headroom")
        self.assertIn(b"headroom_install", self.aar.read(f"{module}/include/headroom.h"))
        for abi in ABIS:
            described = json.loads(self.aar.read(f"{module}/libs/android.{abi}/abi.json"))
            self.assertEqual((described["abi"], described["api"], described["stl"]), (abi, 21, "none"))
            self.assertEqual(self.aar.read(f"{module}/libs/android.{abi}/libheadroom.so"),
                             self.aar.read(f"jni/{abi}/libheadroom.so"))

    def test_java(self):
        self.assertIn(b'minSdkVersion="21"', self.aar.read("AndroidManifest.xml"))
        self.assertIn(b"dev.headroom.Native", self.aar.read("proguard.txt"))
        classes = zipfile.ZipFile(io.BytesIO(self.aar.read("classes.jar")))
        users = {name for name in classes.namelist() if b"android/" in classes.read(name)}
        self.assertEqual(users, {"dev/headroom/Headroom.class", "dev/headroom/AndroidApp.class"})

    def test_maven_folder(self):
        (pom,) = AAR.parent.glob("maven/dev/headroom/headroom/*/*.pom")
        project = {element.tag.split("}")[1]: element.text for element in ElementTree.parse(pom).getroot()}
        self.assertEqual((project["version"], project["packaging"]), (pom.parent.name, "aar"))
        self.assertEqual(pom.with_suffix(".aar").read_bytes(), AAR.read_bytes())
        self.assertEqual(pom.with_suffix(".aar.sha1").read_text(), hashlib.sha1(AAR.read_bytes()).hexdigest())
        guide = (harness.ROOT / "docs/android.md").read_text()
        self.assertIn("{groupId}:{artifactId}:{version}".format(**project), guide)

    def test_sample_apk(self):
        self.assertIn("v2): true", output("apksigner", "verify", "--verbose", APK))
        output("zipalign", "-c", "4", APK)
        badging = output("aapt2", "dump", "badging", APK)
        for expected in ["sdkVersion:'21'", "name='dev.headroom.sample.MainActivity'", *ABIS]:
            self.assertIn(expected, badging)
        self.assertIn(b"Ldev/headroom/Native;", zipfile.ZipFile(APK).read("classes.dex"))


if __name__ == "__main__":
    harness.main()
