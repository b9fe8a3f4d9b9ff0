"""dexcheck's text, SARIF, mappings and baselines."""

import json

import harness
from checking import Case, caller
from dexwriter import Class, Method

LIBRARY = Class("lib.Util", [Method("f")])
CALLER = caller("static lib.Util.f")
MAPPING = """\
# compiler: R8
app.Cart -> a.a:
# {"id":"sourceFile","fileName":"Cart.java"}
    1:4:int app.Other.inlined():7:10 -> a
    1:4:void total():20 -> a
shop.Price -> a.b:
    int cents -> a
    1:1:void round():5:5 -> a
    1:2:void share(app.Cart,int):8:9 -> a
"""


class Text(Case):
    def test_a_library_reads_as_one_item(self):
        library = [Class(f"com.google.gson.part{i % 30}.Class{i}", [Method("f")]) for i in range(3000)]
        host = self.save("host.dex", caller(*(f"static {each.name}.f" for each in library[:50])),
                         LIBRARY, *library)
        plugin = self.save("plugin.dex", LIBRARY, *library)
        result = self.dexcheck(host, plugin)
        lines = result.stdout.splitlines()
        self.assertEqual(result.returncode, 1)
        self.assertEqual([line for line in lines if line.startswith(("error", "warning"))],
                         ["error: com.google.gson: 3000 classes in both host.dex and plugin.dex",
                          "warning: lib: 1 class in both host.dex and plugin.dex"])
        self.assertLess(len(lines), 40)
        for words in [
                "With child-first, plugin.dex wins", "app.Main.run() can inline", "9 to 12L", "Fix:",
                "50 errors"
        ]:
            self.assertIn(words, result.stdout)
        listed = self.dexcheck("--all", host, plugin).stdout
        self.assertTrue(all(each.name in listed for each in library[::100]))

    def test_names_stay_text(self):
        name = 'lib.Ünï\U0001f600"\x1b[2J'
        file = self.save("a\x1b b.dex", Class(name))
        self.assertEqual(self.findings(file, file)[0]["class"], name)
        not_utf8 = self.save("caf\udce9.dex", Class(name))
        self.assertEqual(self.report(not_utf8)["inputs"][0]["file"], "caf?.dex")
        output = self.dexcheck(file, file).stdout
        self.assertNotIn("\x1b", output)
        self.assertIn("Ünï\U0001f600", output)


class Sarif(Case):
    def test_results_match_the_findings(self):
        files = self.save("my host.dex", CALLER,
                          LIBRARY), self.save("b.dex", LIBRARY,
                                              Class("x.Y")), self.save("c.dex", Class("x.Y"))
        result = self.dexcheck("--sarif", *files)
        log = json.loads(result.stdout)
        [run] = log["runs"]
        self.assertEqual((result.returncode, log["version"]), (1, "2.1.0"))
        self.assertEqual([(each["ruleId"], each["level"].replace("note", "info"))
                          for each in run["results"]],
                         [(each["kind"], each["level"]) for each in self.findings(*files)])
        self.assertEqual({each["level"] for each in run["results"]}, {"error", "warning", "note"})
        self.assertLessEqual({each["ruleId"]
                              for each in run["results"]},
                             {rule["id"]
                              for rule in run["tool"]["driver"]["rules"]})
        [error] = [each for each in run["results"] if each["level"] == "error"]
        self.assertEqual(error["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
                         "my%20host.dex")
        self.assertIn("lib.Util.f()", error["message"]["text"])


class Mappings(Case):
    def setUp(self):
        super().setUp()
        price = Class("a.b", [Method("a"), Method("a(a.a,int)")])
        self.files = ["--order=child-first", self.save("patch.dex", price)]
        self.files.insert(
            1, self.save("host.dex", Class("a.a", [Method("a", ["static a.b.a(a.a,int)"])]), price))

    def test_names_are_the_sources_however_the_file_was_saved(self):
        for saved in [MAPPING, "\ufeff" + MAPPING.replace("\n", "\r\n"), MAPPING.replace("\n", "\r"),
                      MAPPING.replace("    ", "\t").rstrip()]:
            [finding] = self.findings("--mapping", self.save("map.txt", saved), *self.files)
            self.assertEqual(
                [finding[key] for key in ("class", "dex_class", "caller", "method")],
                ["shop.Price", "a.b", "app.Cart.total()", "shop.Price.share(app.Cart,int)"])

    def test_two_mappings_settle_whether_names_collide(self):
        for source, collides in [("shop.Price", False), ("ads.Banner", True)]:
            [finding] = self.findings("--mapping", self.save("map.txt", MAPPING), "--mapping",
                                      "patch.dex=" + self.save("other.txt", f"{source} -> a.b:\n"),
                                      *self.files)
            self.assertEqual(finding["name_collision"], collides)
        self.assertIn("shop.Price in host.dex and for ads.Banner in patch.dex", finding["message"])

    def test_bad_mappings(self):
        self.assert_refused(
            ["--mapping", self.save("map.txt", MAPPING + "oops\n"), *self.files], "map.txt",
            "line 10")
        self.assert_refused(["--mapping", "absent.txt", *self.files], "absent.txt")
        self.save("map.txt", MAPPING)
        self.assert_refused(["--mapping=map.txt", "--mapping=map.txt", *self.files], "two mappings")


class Baselines(Case):
    def test_only_what_is_new_or_worse_is_reported(self):
        other = Class("lib.Other", [Method("f")])
        files = self.save("host.dex", CALLER, LIBRARY, other), self.save("plugin.dex", LIBRARY, other)
        self.save("accepted.json", "\ufeff" + self.dexcheck("--json", *files).stdout)
        report = self.report("--baseline=accepted.json", *(self.folder / file for file in files))
        self.assertEqual((report["findings"], report["summary"]["accepted"]), ([], 4))

        self.save("utf16.json", self.dexcheck("--json", *files).stdout.encode("utf-16"))
        self.assertEqual(self.findings("--baseline=utf16.json", *files), [])

        newcomer = self.findings("--baseline=accepted.json", *files, self.save("new.dex", LIBRARY))
        self.assertEqual({each["file"] for each in newcomer}, {"new.dex"})
        self.save("host.dex", caller("static lib.Util.f", "static lib.Other.f"), LIBRARY, other)
        [worse] = self.findings("--baseline=accepted.json", *files)
        self.assertEqual((worse["class"], worse["level"]), ("lib.Other", "error"))

    def test_a_report_is_its_own_baseline_whatever_the_files_are_called(self):
        for name in "tab\t.dex", "latin\udce9.dex", "app[1]*.dex":
            files = self.save("host.dex", CALLER, LIBRARY), self.save(name, LIBRARY)
            self.save("accepted.json", self.dexcheck("--json", *files).stdout)
            self.assertEqual(self.findings("--baseline=accepted.json", *files), [], ascii(name))

    def test_patterns(self):
        files = self.save("app-1.2.dex", CALLER, LIBRARY), self.save("plugin.dex", LIBRARY)
        for entry, left in [({"class": "lib.*"}, 0), ({"class": "lib.*", "level": "Warning"}, 1),
                            ({"class": "*", "file": "app-*.dex"}, 1), ({"class": "lib.Uti"}, 2),
                            ({"class": "l*b*.**l"}, 0), ({"class": "lib.U*Util"}, 2),
                            ({"class": "*x*"}, 2), ({"class": "li?.*"}, 2),
                            ({"class": "lib.Ut*", "file": "old/plugin.dex"}, 1),
                            ({"class": "lib.Util*", "file": "*/plugin.dex"}, 1),
                            ({"class": "lib.Util", "file": "p*"}, 1), ({"class": "lib.Util.*"}, 2),
                            ({"class": "lib.Util", "orders": ["child-first"]}, 1)]:
            self.save("accepted.json", json.dumps({"findings": [entry]}))
            self.assertEqual(len(self.findings("--baseline=accepted.json", *files)), left, entry)

    def test_bad_baselines(self):
        host = self.save("host.dex", LIBRARY)
        for text, cause in [("{\n oops", "line 2"), ("[]", "findings[]"),
                            ('{"findings": [{}]}', "class"),
                            ('{"findings": [{"class": "a", "level": 1}]}', "wrong type")]:
            self.assert_refused(["--baseline", self.save("accepted.json", text), host],
                                "accepted.json", cause)


if __name__ == "__main__":
    harness.main()
