"""Other people's real dumps parse whole, with their own totals, and none is called exhausted."""

import re

import harness
from explaining import Case


class Samples(Case):
    def healthy(self, name):
        result = self.assert_cause("none", harness.samples() / name)
        self.assertFalse(result["partial"])
        return result, (harness.samples() / name).read_text(errors="replace")

    def assert_kernel_map(self, result, text):
        ranges = re.findall(r"^([0-9a-f]+)-([0-9a-f]+) [-r]", text, re.M)
        space = result["address_space"]
        self.assertEqual(space["mappings"], len(ranges))
        self.assertEqual(space["total"], sum(int(end, 16) - int(start, 16) for start, end in ranges))
        self.assertEqual(space["total"], sum(space["used"].values()))

    def test_xcrash_native(self):
        result, text = self.healthy("xcrash-native-arm32-android10.txt")
        space = result["address_space"]
        self.assertEqual(space["total"], int(re.search(r"TOTAL SIZE: .*\((\d+)K\)", text)[1]) << 10)
        self.assertEqual(result["threads"]["count"], int(re.search(r"Threads:\s+(\d+)", text)[1]))
        self.assertEqual((space["mappings"], round(space["largest_free"][0]["size"] / 2**20, 1)), (1915, 964.9))
        self.assertNotIn("webview", space["recoverable"])  # it has loaded

    def test_xcrash_anr(self):
        result, text = self.healthy("xcrash-anr-arm32-android10.txt")
        declared = int(re.search(r"DALVIK THREADS \((\d+)\)", text)[1])
        self.assertEqual(result["threads"]["attached"], declared)
        self.assertEqual(result["threads"]["count"], declared + text.count("(not attached)"))

    def test_xcrash_java(self):
        result, text = self.healthy("xcrash-java-android10.txt")
        self.assertEqual(result["threads"]["count"], text.count("java stacktrace:"))

    def test_maps(self):
        self.assert_kernel_map(*self.healthy("aosp-maps-arm64.txt"))

    def test_smaps(self):
        result, text = self.healthy("aosp-smaps-x86_64.txt")
        self.assert_kernel_map(result, text)
        kilobytes = sum(map(int, re.findall(r"^Size: +(\d+)", text, re.M)))
        self.assertEqual(result["address_space"]["total"], kilobytes << 10)

    def test_hs_err(self):
        result, text = self.healthy("datadog-hs_err-jdk21-aarch64.txt")
        self.assert_kernel_map(result, text)
        self.assertEqual(result["address_space"]["mappings"], int(re.search(r"of mappings: (\d+)", text)[1]))
        self.assertEqual(result["threads"]["count"], sum(map(int, re.findall(r"^Total: (\d+)", text, re.M))))

    def test_protobuf_tombstone(self):
        result, _ = self.healthy("bugsnag-tombstone.pb")
        self.assertEqual((result["name"], result["threads"]["count"], result["address_space"]["mappings"]),
                         ("com.android.bluetooth", 39, 2302))

    def test_jstack_cycle_is_found_without_the_jvms_account(self):
        text = (harness.samples() / "dumpling-jstack-deadlock.txt").read_text()
        behind, *cycle = re.findall(r'^"(Handling .*)" daemon', text, re.M)
        for dump in (text, text[:text.index("Found one")]):
            result = self.explain(dump)
            self.assert_deadlock(result, cycle, [behind])
            self.assertEqual(result["threads"]["count"], text.count(" nid=0x"))

    def test_every_cut_is_partial_and_never_exhausted(self):
        for path in sorted(harness.samples().glob("[abdx]*-*")):
            data = path.read_bytes()
            for share in (0.05, 0.2, 0.35, 0.5, 0.7):
                with self.subTest(path.name, share=share):
                    result = self.explain(data[:int(len(data) * share)])
                    self.assertIn(result["cause"], ("none", "deadlock") if "jstack" in path.name else ("none",))
                    self.assertTrue(result["partial"] or "Found one" in result["evidence"][0]["text"])


if __name__ == "__main__":
    harness.main()
