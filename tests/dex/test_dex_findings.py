"""Which duplicates dexcheck finds, and how it grades them."""

import random

import harness
from checking import Case, caller
from dexwriter import (ABSTRACT, CONSTRUCTOR, FINAL, INTERFACE, PRIVATE, PUBLIC, STATIC, Class, Method,
                       archive, dex)

LIBRARY = Class("lib.Util", [Method("f")])
CALLER = caller("static lib.Util.f")
ITEM = Class("app.Item", [Method("f", None, PUBLIC | ABSTRACT)], access=INTERFACE)


def virtual(name="f", code=("divide",), access=0):
    return Method(name, code, PUBLIC | access)


def pick(findings, *keys):
    return [
        tuple(each.get(key) for key in keys) if keys[1:] else each.get(keys[0]) for each in findings
    ]


class Errors(Case):
    def test_an_error_names_the_class_the_files_the_caller_and_the_method(self):
        [finding] = self.patched([CALLER, LIBRARY], [LIBRARY])
        self.assertEqual(
            pick([finding], "level", "class", "file", "winner_file", "caller", "method", "route"),
            [("error", "lib.Util", "host.dex", "patch.dex", "app.Main.run()", "lib.Util.f()",
              "direct")])
        self.assertEqual((finding["aborts_on"], finding["stale_on"]),
                         ("9 to 12L with targetSdk 28+", "8 and 13+"))
        self.assertIn("compileOnly", finding["fix"])

    def test_each_order_has_its_own_findings(self):
        files = self.save("host.dex", LIBRARY), self.save("plugin.dex", CALLER, LIBRARY)
        both = [("error", ["parent-first"], "plugin.dex"), ("warning", ["child-first"], "host.dex")]
        self.assertEqual(pick(self.findings(*files), "level", "orders", "file"), both)
        for expected in both:
            found = self.findings("--order", expected[1][0], *files)
            self.assertEqual(pick(found, "level", "orders", "file"), [expected])

    def test_only_what_art_inlines_with_a_frame_is_an_error(self):
        cases = [("error", Method("f", ["divide"] + ["nop"] * 30)),
                 ("warning", Method("f", ["divide"] + ["nop"] * 31)),
                 ("warning", Method("f", catches="java.lang.Error")),
                 ("warning", Method("f", ["throw"])),
                 ("warning", Method("f", None)),
                 ("warning", Method("f", ["nop"])),
                 ("warning", Method("f", ["static lib.Util.leaf"])),
                 ("warning", Method("f", ["sget lib.Util.count"])),
                 ("error", Method("f", ["sget lib.Other.count"])),
                 ("error", Method("f", ["static lib.Util.f"])),
                 ("error", Method("f", ["string text"]))]
        for level, method in cases:
            with self.subTest(method=method):
                library = Class("lib.Util", [method, Method("leaf", [])], constants={"count": 1})
                self.assertEqual(pick(self.patched([CALLER, library], [library]), "level"), [level])

    def test_a_subclass_has_not_loaded_the_class_whose_field_is_read(self):
        library = Class("lib.Util", [Method("f", ["sget lib.Util.count"])], constants={"count": 1})
        child = Class("app.Child", CALLER.methods, parent="lib.Util")
        self.assertEqual(pick(self.patched([child, library], [library]), "level"), ["error"])

    def test_callers_that_take_no_inlined_frames(self):
        initialiser = Class("app.Main",
                            [Method("<clinit>", ["static lib.Util.f"], STATIC | CONSTRUCTOR)])
        for host in [initialiser, caller("static lib.Util.f", registers=32)]:
            self.assertEqual(pick(self.patched([host, LIBRARY], [LIBRARY]), "level"), ["warning"])

    def test_one_caller_with_room_among_many_without_is_found(self):
        library = Class("lib.Util", [virtual()])
        callers = [Class(f"app.C{i}", [Method("run", ["virtual lib.Util.f"], registers=1 if i == 40 else 32)])
                   for i in range(50)]
        self.assertEqual(pick(self.patched([*callers, library], [library]), "caller"), ["app.C40.run()"])

    def test_a_caller_that_is_shadowed_too_is_harmless(self):
        self.assertEqual(pick(self.patched([CALLER, LIBRARY], [CALLER, LIBRARY]), "level"),
                         ["warning"] * 2)

    def test_routes(self):
        plain = Class("lib.Util", [virtual()], interfaces=["app.Item"])
        cases = [("inherited", "lib.Util", LIBRARY, ["static app.Child.f"]),
                 ("devirtualised", "lib.Util", Class("lib.Util", [virtual(access=FINAL)]),
                  ["virtual lib.Util.f"]),
                 ("devirtualised", "lib.Util", plain, ["new lib.Util", "interface app.Item.f"]),
                 ("inline-cache", "lib.Util", plain, ["virtual lib.Util.f"]),
                 ("inline-cache", "lib.Util", plain, ["virtual app.Child.f"]),
                 ("direct", "lib.Util", plain, ["super lib.Util.f"])]
        for route, name, library, code in cases:
            with self.subTest(code=code):
                found = self.patched([caller(*code), ITEM, library,
                                      Class("app.Child", parent=name)], [library])
                self.assertEqual(pick(found, "level", "route"), [("error", route)])

    def test_an_override_hides_the_method(self):
        library = Class("lib.Util", [virtual()], access=ABSTRACT)
        child = Class("app.Child", [virtual()], parent="lib.Util")
        found = self.patched([caller("virtual lib.Util.f"), library, child], [library])
        self.assertEqual(pick(found, "level"), ["warning"])

    def test_the_nearest_default_method_runs(self):
        base = Class("lib.Base", [virtual()], access=INTERFACE)
        refined = Class("lib.Refined", [virtual()], interfaces=["lib.Base"], access=INTERFACE)
        user = Class("app.User", interfaces=["lib.Base", "lib.Refined"])
        found = self.patched([caller("interface lib.Base.f"), base, refined, user], [base, refined])
        self.assertEqual(pick(found, "class", "level"), [("lib.Refined", "error"),
                                                         ("lib.Base", "warning")])

    def test_calls_through_types_of_the_platform(self):
        cases = [(True, "java.lang.Thread", "interface java.lang.Runnable.f"),
                 (True, "android.widget.Button", "virtual android.view.View.f"),
                 (True, "java.lang.Object", "virtual java.lang.Object.f"),
                 (False, "java.lang.Object", "interface java.lang.Runnable.f"),
                 (False, "android.widget.Button", "virtual android.app.Dialog.f")]
        for is_error, parent, call in cases:
            with self.subTest(parent=parent, call=call):
                library = Class("lib.Util", [virtual()], parent=parent)
                self.assertEqual(
                    "error" in pick(self.patched([caller(call), library], [library]), "level"),
                    is_error)

    def test_a_chain_of_inlining(self):
        hop = Class("lib.Hop", [Method("go", ["static lib.Util.f"])])
        found = self.patched([caller("static lib.Hop.go"), hop, LIBRARY], [hop, LIBRARY])
        self.assertEqual(pick(found, "class", "caller", "through"),
                         [("lib.Hop", "app.Main.run()", []),
                          ("lib.Util", "app.Main.run()", ["lib.Hop.go()"])])

    def test_a_missing_method_aborts_on_later_versions_too(self):
        guarded = Class("lib.Util", [Method("f", catches="java.lang.Error")])
        for versions, library in [("8+", LIBRARY), ("14+", guarded)]:
            found = self.patched([CALLER, library], [Class("lib.Util")])
            self.assertEqual(pick(found, "kind", "aborts_on"), [("inlined-method-missing", versions)])

    def test_a_class_that_only_the_parent_has_asked_for_is_not_found(self):
        base, child = Class("lib.Util", [virtual(access=FINAL)]), Class("lib.Child", parent="lib.Util")
        plugin = self.save("plugin.dex", caller("virtual lib.Child.f"), base, child)
        for kind, host in [("inlined-method", [base]), ("inlined-method-missing", [base, child])]:
            self.assertEqual(
                self.findings("--order=parent-first", self.save("host.dex", *host),
                              plugin)[0]["kind"], kind)

    def test_a_method_that_throws_stays_out_of_try_blocks(self):
        library = Class("lib.Util", [Method("f", ["return", "throw", "nop"])])
        for level, catches in [("error", None), ("warning", "java.lang.Error")]:
            found = self.patched([caller("static lib.Util.f", catches=catches), library], [library])
            self.assertEqual(pick(found, "level"), [level])

    def test_a_method_that_the_winner_leaves_abstract(self):
        patch = Class("lib.Util", interfaces=["app.Item"])
        for versions, code, body in [("8+", [], ["divide"]), ("13+", ["new lib.Util"], ["nop"] * 40),
                                     (None, [], ["nop"] * 40)]:
            library = Class("lib.Util", [virtual(code=body)], interfaces=["app.Item"])
            found = self.patched([caller(*code, "interface app.Item.f"), ITEM, library], [patch])
            self.assertEqual(found[0]["aborts_on"], versions)

    def test_a_call_from_another_dex_file_is_inlined_only_from_13(self):
        host = archive(self.folder / "host.apk", {
            "classes.dex": dex(CALLER),
            "classes2.dex": dex(LIBRARY, Class("lib.Base"))
        })
        opens_the_dex_file = Class("lib.Util", LIBRARY.methods, parent="lib.Base")
        for kind, versions, patch in [("inlined-across-dex-files", "13+", LIBRARY),
                                      ("inlined-method-missing", "13+", Class("lib.Util")),
                                      ("bodies-differ", None, opens_the_dex_file)]:
            found = self.findings("--order=child-first", host, self.save("patch.dex", patch))
            self.assertEqual(pick(found, "entry", "kind", "aborts_on"),
                             [("classes2.dex", kind, versions)])

    def test_a_harmless_receiver_does_not_hide_another(self):
        library = Class("lib.Util", [virtual()])
        for child in "app.Child", "zoo.Child":  # loading it opens the dex file; it sorts first, or last
            host = archive(self.folder / "host.apk", {
                "classes.dex": dex(caller("virtual lib.Util.f", f"virtual {child}.f")),
                "classes2.dex": dex(library, Class(child, parent="lib.Util"))
            })
            found = self.findings("--order=child-first", host, self.save("patch.dex", library))
            self.assertEqual(pick(found, "kind"), ["inlined-across-dex-files"], child)

    def test_a_static_method_of_a_class_that_the_callers_dex_file_cannot_name_is_not_inlined(self):
        host = archive(
            self.folder / "host.apk", {
                "classes.dex": dex(caller("static lib.Child.f")),
                "classes2.dex": dex(LIBRARY, Class("lib.Child", parent="lib.Util"))
            })
        self.assertEqual(
            pick(self.findings("--order=child-first", host, self.save("patch.dex", LIBRARY)),
                 "level"), ["warning"])

    def test_a_method_that_the_winner_inherits_from_the_same_dex_file_does_not_cross(self):
        found = self.patched([CALLER, LIBRARY, Class("lib.Base", [Method("f")])],
                             [Class("lib.Util", parent="lib.Base")])
        self.assertEqual(pick(found, "kind"), ["bodies-differ"])


class Warnings(Case):
    def test_how_the_copies_differ(self):
        def library(text="a", count=1, catches="x.E", extra=(), **options):
            methods = [
                Method("f", [f"string {text}", "new lib.Z", "static lib.Z.z"], catches=catches),
                *extra
            ]
            return Class("lib.Util", methods, constants={"count": count} if count else {}, **options)

        renumbers = Class("a.First", [Method("a", ["string A"])])
        cases = [("identical-copy", None, library()),
                 ("bodies-differ", "lib.Util.f()", library(text="b")),
                 ("bodies-differ", "lib.Util.f()", library(catches="x.F")),
                 ("bodies-differ", "lib.Util.g()", library(extra=[Method("g")])),
                 ("bodies-differ", None, library(count=2)),
                 ("bodies-differ", None, library(parent="lib.Z")),
                 ("winner-lacks-member", "lib.Util.count", library(count=None))]
        for kind, member, winner in cases:
            with self.subTest(winner=winner):
                self.assertEqual(
                    pick(self.patched([library()], [renumbers, winner]), "level", "kind", "member"),
                    [("warning", kind, member)])

    def test_a_method_with_a_try_block_can_get_the_wrong_constant_from_14_on(self):
        library = Class("lib.Util", [Method("f", ["string text"], catches="java.lang.Error")])
        self.assertEqual(pick(self.patched([CALLER, library], [library]), "level", "kind", "stale_on"),
                         [("warning", "wrong-constant", "14+"), ("warning", "identical-copy", None)])

    def test_no_other_class_can_miss_a_private_method(self):
        found = self.patched([Class("lib.Util", [Method("f", access=PRIVATE)])], [Class("lib.Util")])
        self.assertEqual(pick(found, "kind"), ["bodies-differ"])

    def test_early_load(self):
        library = Class("lib.Util", [virtual(code=[])], interfaces=["app.Item"])
        host = [caller("interface app.Item.f"), ITEM, library]
        self.assertEqual(
            pick(self.patched(host, [library])[1:], "level", "kind", "class", "caller", "method"),
            [("warning", "early-load", "lib.Util", "app.Main.run()", "app.Item.f()")])
        self.assertNotIn("early-load",
                         pick(self.findings("--order=parent-first", "host.dex", "patch.dex"), "kind"))
        for code in [["virtual lib.Util.f"], ["new lib.Util", "interface app.Item.f"]]:
            self.assertNotIn("early-load",
                             pick(self.patched([caller(*code), *host[1:]], [library]), "kind"))

    def test_short_names_have_their_own_message(self):
        for name, collides in [("a.b", True), ("a", True), ("com.app.c$a", True), ("A0.B", True),
                               ("com.app.R", False), ("com.app.R$id", False), ("a.Main", False)]:
            with self.subTest(name=name):
                [finding] = self.patched([Class(name, [Method("a")])], [Class(name, [Method("b")])])
                self.assertEqual(finding["name_collision"], collides)
                self.assertEqual("R8" in finding["message"], collides)
                self.assertEqual("-repackageclasses" in finding["fix"], collides)


class Loaders(Case):
    def test_duplicates_within_one_file_are_information(self):
        app = archive(self.folder / "app.apk", {
            "classes.dex": dex(LIBRARY),
            "classes2.dex": dex(CALLER, LIBRARY)
        })
        self.assertEqual(pick(self.findings(app), "level", "entry", "winner_entry"),
                         [("info", "classes2.dex", "classes.dex")])

    def test_random_sets_of_files_agree_with_a_model_of_the_loaders(self):
        for seed in range(40):
            generator = random.Random(seed)
            names = [f"lib.Class{i}" for i in range(8)]
            files = {f"{i}.dex": generator.sample(names, generator.randrange(6))
                     for i in range(generator.randint(1, 4))}
            for file, defined in files.items():
                self.save(
                    file,
                    Class(f"own.Main{file[0]}",
                          [Method("run", [f"static {name}.f" for name in names[:4]])]),
                    *(Class(name, [Method("f")]) for name in defined))
            host, *plugins = files
            expected = []
            for name in names:
                level = "error" if name in names[:4] else "warning"
                having = [file for file in [*plugins, host] if name in files[file]]
                expected += [(name, level, ["child-first"], file, having[0]) for file in having[1:]]
                if host in having:
                    expected += [(name, level, ["parent-first"], file, host) for file in having[:-1]]
                else:
                    expected += [(name, "info", ["parent-first"], file, having[0])
                                 for file in having[1:]]
            found = pick(self.findings(*files), "class", "level", "orders", "file", "winner_file")
            self.assertEqual(sorted(found), sorted(expected), f"seed {seed}")


if __name__ == "__main__":
    harness.main()
