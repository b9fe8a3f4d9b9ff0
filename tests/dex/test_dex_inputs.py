"""The files that dexcheck reads, and those that it refuses."""

import random
import re
import struct
import zipfile

import harness
from checking import Case
from dexwriter import Class, Method, archive, container, dex, seal

ONE, TWO = Class("lib.One", [Method("f"), Method("g")]), Class("lib.Two", [Method("f")])


class Formats(Case):
    def counts(self, file):
        [counts] = self.report(file)["inputs"]
        return counts["dex_files"], counts["classes"], counts["methods"], counts["skipped"]

    def zipped(self, entries, **options):
        return self.counts(archive(self.folder / "file.zip", entries, **options))

    def test_every_version(self):
        for version in range(35, 42):
            self.assertEqual(self.counts(self.save("a.dex", dex(ONE, TWO, version=version))),
                             (1, 2, 3, []))

    def test_a_container(self):
        self.assertEqual(self.zipped({"classes.dex": container([ONE], [TWO], [ONE])}), (3, 3, 5, []))
        [finding] = self.findings(self.save("a.dex", container([ONE], [TWO, ONE])))
        self.assertEqual((finding["class"], finding["entry"]), ("lib.One", "#2"))

    def test_multidex_is_read_in_arts_order_up_to_the_first_gap(self):
        entries = {
            f"classes{i}.dex": dex(ONE if i in (2, 10) else Class(f"c.C{i}"))
            for i in (13, *range(11, 1, -1))
        }
        entries |= {"classes.dex": dex(TWO), "assets/plugin.dex": dex(TWO)}
        self.assertEqual(self.zipped(entries), (11, 11, 5, ["assets/plugin.dex", "classes13.dex"]))
        [finding] = self.findings("file.zip")
        self.assertEqual((finding["winner_entry"], finding["entry"]), ("classes2.dex", "classes10.dex"))

    def test_a_bundle_has_its_base_first(self):
        entries = {"addon/dex/classes.dex": dex(ONE), "base/dex/classes.dex": dex(ONE),
                   "base/dex/classes2.dex": dex(TWO), "base/assets/x.dex": b"", "BundleConfig.pb": b""}
        self.assertEqual(self.zipped(entries), (3, 3, 5, ["base/assets/x.dex"]))
        self.assertEqual(self.findings("file.zip")[0]["winner_entry"], "base/dex/classes.dex")

    def test_a_plain_zip_of_dex_files(self):
        entries = {"out/patch.dex": dex(ONE), "B.DEX": dex(TWO), "__MACOSX/out/._patch.dex": b"junk"}
        self.assertEqual(self.zipped(entries, compression=zipfile.ZIP_STORED), (2, 2, 3, []))

    def test_every_kind_of_compression(self):
        for compression in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2:
            self.assertEqual(self.zipped({"classes.dex": dex(ONE)}, compression=compression),
                             (1, 1, 2, []))

    def test_an_apk_of_resources_alone(self):
        self.assertEqual(self.zipped({"AndroidManifest.xml": b""}), (0, 0, 0, []))


class Refusals(Case):
    def test_each_fault_is_named_with_its_file(self):
        good = dex(ONE)

        def altered(offset, value):
            return seal(good[:offset] + struct.pack("<I", value) + good[offset + 4:])

        for content, cause in [(b"", "empty"), (b"hello", "not a dex file"), (good[:50], "truncated"),
                               (good[:-1], "truncated"), (good[:-1] + b"x", "checksum"),
                               (dex(ONE, version=42), "042"), (b"cdex001\0", "optimised"),
                               (container([ONE], [TWO])[:-9], "truncated"),
                               (altered(40, 1), "byte order"),
                               (altered(56, 1 << 30), "outside the file"),
                               (altered(0x70, 1 << 30), "string"), (dex(ONE, ONE), "twice"),
                               (b"PK\3\4" + bytes(99), "truncated or corrupt")]:
            with self.subTest(cause=cause):
                self.assert_refused([self.save("good.dex", good),
                                     self.save("bad.bin", content)], "bad.bin", cause)
        self.assert_refused(["absent.apk"], "absent.apk", "No such file")
        self.assert_refused(["."], "not a regular file")

    def test_a_fault_in_an_archive_names_the_entry(self):
        archive(self.folder / "a.apk", {"classes.dex": dex(ONE), "classes2.dex": dex(TWO)[:-4]})
        self.assert_refused(["a.apk"], "a.apk!classes2.dex", "truncated")

    def test_archives_of_java_classes(self):
        for entries in [{"lib/One.class": b""}, {"AndroidManifest.xml": b"", "classes.jar": b""}]:
            self.assert_refused([archive(self.folder / "lib.zip", entries)], "lib.zip", "d8")

    def test_a_size_past_the_limit_is_refused_before_it_is_unpacked(self):
        data = bytearray(archive(self.folder / "a.apk", {"classes.dex": dex(ONE)}).read_bytes())
        struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 3 << 30)
        self.assert_refused([self.save("a.apk", bytes(data))], "a.apk", "512 MiB")

    def test_inheritance_that_is_endless_or_too_deep(self):
        patch = self.save("patch.dex", Class("c.C0"))
        self.save("ring.dex", Class("c.C0", parent="c.C1"),
                  Class("c.C1", parent="c.C0", interfaces=["c.C1"]))
        self.assertEqual(len(self.findings("ring.dex", patch)), 2)
        self.save("deep.dex", *(Class(f"c.C{i}", parent=f"c.C{i + 1}") for i in range(300)))
        self.assert_refused(["deep.dex", patch], "deep.dex", "256 superclasses")

    def test_a_damaged_archive_is_refused_or_gives_the_same_result(self):
        good = archive(self.folder / "a.apk", {
            "classes.dex": dex(ONE),
            "classes2.dex": dex(ONE)
        }).read_bytes()
        expected = self.dexcheck("a.apk").stdout
        generator = random.Random(1)
        # With another name in the directory, it is a sound archive of other files, for ART too.
        names = {at for name in re.finditer(rb"classes2?\.dex", good) for at in range(*name.span())}
        for position in generator.sample(sorted(set(range(len(good))) - names), 300):
            self.assert_refused([self.save("a.apk", good[:position])], "a.apk")
            self.save(
                "a.apk", good[:position] + bytes([good[position] ^ 1 << generator.randrange(8)]) +
                good[position + 1:])
            result = self.dexcheck("a.apk")
            if result.returncode == 2:
                self.assertIn("a.apk", result.stderr)
            else:
                self.assertEqual((result.returncode, result.stdout), (0, expected), f"byte {position}")

    def test_bad_usage(self):
        self.assert_refused([], "needs a host")
        self.assert_refused(["--order", "sideways", "a"], "sideways")
        self.assert_refused(["--order"], "needs a value")
        self.assert_refused(["--jsno", "a"], "--jsno")
        self.assert_refused(["-xy", "a"], "'-xy'")
        self.assert_refused(["--baseline=a", "--baseline=b", "c"], "once")
        self.assert_refused(["--mapping=typo.apk=map.txt", "a"], "no input")
        self.assert_refused([self.save("a.dex", ONE), "./a.dex", self.save("b.dex", ONE)],
                            "./a.dex", "twice")
        self.assertEqual(self.report("--order=child-first", "--order=parent-first", "a.dex")["orders"],
                         ["parent-first", "child-first"])
        self.assertIn("--baseline", self.dexcheck("-h").stdout)
        self.assert_refused(["--json", "--sarif", "a"], "not both")
        self.assertIn("--baseline", self.dexcheck("--help").stdout)


if __name__ == "__main__":
    harness.main()
