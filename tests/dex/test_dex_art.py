"""dexcheck against real ART: the abort, the early load, and a sample of generated pairs."""

import signal
import tempfile
from pathlib import Path

import harness
import real_art
import sweep
from checking import Case

MAIN = """package app; public class Main implements java.util.function.IntUnaryOperator {
  static Item item;
  static int use(int x) { return item.of(x); }
  public static void start() { item = new Item() { public int of(int x) { return 7; } }; use(1); }
  public int applyAsInt(int x) { item = new lib.Price(); return use(x); }
}"""
ITEM = "package app; public interface Item { int of(int x); }"
PRICE = """package lib; public class Price implements app.Item {
  static { System.out.println("copy TOTAL"); }
  public int of(int x) { return TOTAL / x; }
}"""
SAMPLE = range(30)
NOT_INLINED = {1, 9}  # errors in the sample whose chains of calls dex2oat gives up on


class OneHotFix(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        cls.host = real_art.write_sources(folder / "host", [MAIN, ITEM, PRICE.replace("TOTAL", "100")])
        cls.patch = real_art.write_sources(folder / "patch",
                                           [ITEM, PRICE.replace("TOTAL", "200")],
                                           compile_only=["app/Item"])
        real_art.build([cls.host, cls.patch])
        cls.profiles = {version: real_art.Device(version).train(cls.host)
                        for version in harness.ART_VERSIONS}

    def device(self, version):
        device = real_art.Device(version)
        device.compile(self.host, self.profiles[version])
        return device

    def finding(self, kind):
        [found] = [each for each in self.findings(self.host, self.patch) if each["kind"] == kind]
        return found["class"], found["caller"], found["method"], found["orders"]

    def test_art_10_aborts_at_the_call_that_dexcheck_names(self):
        device = self.device(10)
        result = device.run("child-first", self.host, self.patch)
        self.assertEqual(result.returncode, -signal.SIGABRT)
        self.assertRegex(
            result.stderr, real_art.CROSSED + r": from int app.Main.use\(int\) in \S+host.jar\S+ "
            r"to int lib.Price.of\(int\) in \S+patch.jar")
        self.assertEqual(self.finding("inlined-method"),
                         ("lib.Price", "app.Main.use(int)", "lib.Price.of(int)", ["child-first"]))
        self.assertEqual(device.run("child-first", self.host, self.patch, target_sdk=27).returncode, 0)

    def test_art_14_runs_the_stale_code_silently(self):
        result = self.device(14).run("child-first", self.host, self.patch)
        self.assertEqual((result.returncode, result.stdout.splitlines()[:2]),
                         (0, ["copy 200", "result 100"]))
        self.assertNotIn(real_art.CROSSED, result.stderr)

    def test_an_inline_cache_loads_the_class_before_the_patch_is_in_place(self):
        for version in harness.ART_VERSIONS:
            with self.subTest(version=version):
                device = self.device(version)
                self.assertIn("copy 100", device.run("late-patch", self.host, self.patch).stdout)
                device.compile(self.host)
                self.assertIn("copy 200", device.run("late-patch", self.host, self.patch).stdout)
        self.assertEqual(self.finding("early-load"),
                         ("lib.Price", "app.Main.use(int)", "app.Item.of(int)", ["child-first"]))


class WrongConstant(Case):
    def test_art_14_loads_a_string_of_the_wrong_dex_file(self):
        main = """package app; public class Main implements java.util.function.IntUnaryOperator {
          public int applyAsInt(int x) { System.out.println("got " + lib.Label.of(x)); return 0; } }"""
        label = """package lib; public class Label { public static String of(int x) {
          try { return 9 / x > 0 ? "A true label" : null; } catch (ArithmeticException e) { return null; } } }"""
        padding = "package lib; class Padding { String[] all = {%s}; }" % ", ".join(f'"A {i}"'
                                                                                    for i in range(9))
        host = real_art.write_sources(self.folder / "host", [main, label])
        patch = real_art.write_sources(self.folder / "patch", [label, padding])
        real_art.build([host, patch])
        device = real_art.Device(14)
        self.assertIn("got A true label", device.run("child-first", host, patch).stdout)
        device.compile(host)
        self.assertRegex(device.run("child-first", host, patch).stdout, r"got A \d")
        self.assertIn("wrong-constant", [each["kind"] for each in self.findings(host, patch)])


class InjectedReceiver(Case):
    def test_art_10_aborts_though_code_only_ever_stores_another_class(self):
        """Why a call is an error even if no instruction hands it the duplicated class."""
        main = """package app; public class Main implements java.util.function.IntUnaryOperator {
          private final Item item = new Item() { public int of(int x) { return 7; } };
          private final Item unused = new lib.Price();
          public Main() throws Exception { Injector.fill(this, Class.forName("lib.Price")); }
          public int applyAsInt(int x) { return item.of(x); } }"""
        injector = """package app; class Injector { static void fill(Object it, Class<?> with) throws Exception {
          for (java.lang.reflect.Field field : it.getClass().getDeclaredFields()) {
            field.setAccessible(true); field.set(it, with.newInstance()); } } }"""
        price = PRICE.replace("TOTAL", "100")
        host = real_art.write_sources(self.folder / "host", [main, injector, ITEM, price])
        patch = real_art.write_sources(self.folder / "patch", [ITEM, price], compile_only=["app/Item"])
        real_art.build([host, patch])
        device = real_art.Device(10)
        device.compile(host, device.train(host))
        self.assertIn(real_art.CROSSED, device.run("child-first", host, patch).stderr)
        self.assertIn("inlined-method", [each["kind"] for each in self.findings(host, patch)])


class AbstractStandIn(Case):
    def test_art_aborts_when_it_dumps_a_frame_whose_method_the_winner_leaves_abstract(self):
        """Why that is an error even if the method never throws, and ART finds it in the same dex file."""
        main = """package app; public class Main implements java.util.function.IntUnaryOperator {
          Item item = new lib.Price();
          public int applyAsInt(int x) { return item.of(x); }
          public static int hang(int x) {
            try {
              if (x == 0) { android.system.Os.kill(android.system.Os.getpid(), 3); Thread.sleep(20000); }
            } catch (Exception e) { throw new IllegalStateException(e); }
            return x; } }"""
        price = "package lib; public class Price implements app.Item { METHOD }"
        method = "public int of(int x) { return app.Main.hang(x); }"
        host = real_art.write_sources(self.folder / "host", [main, ITEM, price.replace("METHOD", method)])
        patch = real_art.write_sources(
            self.folder / "patch", ["package app; public interface Item {}", price.replace("METHOD", "")],
            compile_only=["app/Item"])
        real_art.build([host, patch])
        for version in harness.ART_VERSIONS:
            device = real_art.Device(version)
            odex = device.compile(host, device.train(host))
            self.assertIn("Check failed: m->GetCodeItem() != nullptr", device.run("child-first", host, patch).stderr)
            odex.unlink()
            odex.with_suffix(".vdex").unlink()
        self.assertIn("inlined-method-missing", [each["kind"] for each in self.findings(host, patch)])


class GeneratedPairs(Case):
    def test_no_abort_is_missed(self):
        outcomes = sweep.sweep(SAMPLE, self.folder)
        self.assertEqual(sweep.misses(outcomes), [])
        self.assertGreater(sum(bool(each.aborted) for each in outcomes), len(SAMPLE) // 10)
        self.assertEqual({each.pair.seed for each in sweep.false_errors(outcomes)}, NOT_INLINED)


if __name__ == "__main__":
    harness.main()
