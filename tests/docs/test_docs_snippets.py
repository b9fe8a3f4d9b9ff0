"""Builds and runs the manual's C, Kotlin, CMake, Gradle and systemd snippets, and the rigs' recipes."""

import configparser
import re
import shutil
import zipfile

from harness import BUILD, HEADROOM, ROOT, Art, main, require_rig, run
from manual import column, covers, find
from stage import Stage, hot_fix

import app  # from tests/android, which stage.py has put on the path

SET_AND_INSTALL = """#include <headroom.h>
#include <stdio.h>
int main(void) {
%s
  puts(problem ? problem : "governed");
}
"""
# Debian has no bytehook, so its three calls are stand-ins.
OWN_HOOKS = """#include <headroom.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#define BYTEHOOK_RETURN_ADDRESS() __builtin_return_address(0)
#define BYTEHOOK_POP_STACK()
static void *bytehook_get_prev_func(void *proxy) { return pthread_create; }
static const headroom_hook *create_hook;
%s
static void *park(void *unused) { for (;;) pause(); }
int main(void) {
  for (create_hook = headroom_use_own_hooks(); strcmp(create_hook->name, "pthread_create"); create_hook++) {}
  pthread_t thread;
  headroom_stats stats;
  if (headroom_install() || create_proxy(&thread, NULL, park, NULL)) return 1;
  headroom_get_stats(&stats, sizeof stats);
  puts(stats.threads == 1 ? "governed" : "not seen");
}
"""
KOTLIN = """import android.app.Application
import android.content.Context
import dev.headroom.*
%s
val heard = java.util.concurrent.Semaphore(0)
fun report(text: String?) { System.out.println("reported " + text); heard.release() }
fun rollOut(base: Context, enabledByServer: Boolean) {
%s
}
fun main(arguments: Array<String>) {
    Application::class.java.getMethod("attach").invoke(App())
    System.out.println("elastic " + Headroom.getStatus().isActive(Feature.ELASTIC_STACKS))
    rollOut(App(), false)
    for (i in 1..120) Thread(Runnable { Thread.sleep(60000) }, "push-" + i).start()
    heard.tryAcquire(2, 30, java.util.concurrent.TimeUnit.SECONDS)
    Runtime.getRuntime().halt(0)
}
"""
KOTLIN_WITHOUT_ITS_LIBRARY = "-Xno-param-assertions -Xno-call-assertions -Xno-receiver-assertions"
QUICK_JVM = {"JAVA_OPTS": "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


class Installed(Stage):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "prefix"
        run(["cmake", "--install", BUILD, "--prefix", self.prefix], check=True)
        self.env = {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": self.prefix / "lib"}

    def assert_governed(self, source):
        self.write("app.c", source)
        result = self.shell(find("docs/install.md", "cc app.c") + "./app", env=self.env)
        self.assertEqual((result.stdout, result.stderr), ("governed\n", ""))

    def test_the_tree(self):
        for path in column("docs/install.md", "Path"):
            self.assertTrue((self.prefix / path).exists(), path)

    @covers("docs/install.md", "int main", "cc app.c")
    def test_pkg_config(self, source, _):
        self.assert_governed(source)

    @covers("docs/install.md", "int main", "find_package")
    def test_cmake(self, source, lines):
        self.write("user/app.c", source)
        self.write("user/CMakeLists.txt",
                   f"cmake_minimum_required(VERSION 3.21)\nproject(app C)\nadd_executable(app app.c)\n{lines}")
        self.shell(f"cmake -G Ninja -S user -B user -DCMAKE_PREFIX_PATH={self.prefix} && ninja -C user")
        self.assertEqual(self.shell("user/app").stdout, "governed\n")

    @covers("docs/android.md", "headroom_set(")
    def test_a_rule_from_c(self, lines):
        checked = re.sub(r"^(headroom_set.*);", r"if (\1 != 0) return 1;", lines, flags=re.M)
        self.assert_governed(SET_AND_INSTALL % checked)

    @covers("docs/android.md", "create_proxy")
    def test_a_proxy_for_bytehook(self, function):
        self.assert_governed(OWN_HOOKS % function)


class Servers(Stage):
    @covers("docs/install.md", "[Service]")
    def test_the_unit(self, unit):
        """systemd checks it. No manager runs here, so its command is then run by hand."""
        self.add_app()
        unit = unit.replace("/usr/bin/headroom", str(HEADROOM)).replace("/usr/bin/app", f"{self.folder}/app")
        self.write("app.service", unit)
        self.assertNotIn("app.service", self.shell("systemd-analyze verify --man=no ./app.service").stderr)
        service = configparser.ConfigParser(interpolation=None)
        service.read_string(unit)
        state = self.folder / "state" / service["Service"]["StateDirectory"]
        state.mkdir(parents=True)
        result = self.shell(service["Service"]["ExecStart"].replace("%S", str(state.parent)))
        self.assertEqual((result.stdout, result.stderr), ("parsed\n", ""))
        self.assertIn("parser-#", self.shell(f"headroom advise {state}/*").stdout)

    @covers("docs/install.md", "headroom advise", "--stack-size")
    def test_strict_overcommit(self, measure, remedy):
        """Under `ulimit -d`, which charges stacks in the same way and needs no root."""
        self.add_app()
        tight = {"-d": 4096}
        refused = self.shell("headroom run -- ./app", limits=tight, check=False)
        self.assertNotEqual(refused.returncode, 0)
        self.assertIn("commit limit", refused.stderr)
        self.assertIn(re.search(r"--rule '[^']*'", remedy)[0], self.shell(measure).stdout)
        result = self.shell(remedy, limits=tight)
        self.assertEqual((result.stdout, result.stderr), ("parsed\n", ""))


class Android(Stage):
    @covers("docs/android.md", "class App", "addListener")
    def test_kotlin(self, application, rollout):
        """Compiled against Android's own classes and the AAR's; run on ART, with stand-ins for the framework."""
        art = Art(10)
        zipfile.ZipFile(require_rig(app.AAR)).extract("classes.jar", self.folder)
        self.write("main.kt", KOTLIN % (application, rollout))
        self.shell(f"kotlinc {KOTLIN_WITHOUT_ITS_LIBRARY} -cp classes.jar:{app.TOOLS}/android.jar -d classes main.kt\n"
                   f"java -cp {app.TOOLS}/com.android.dx.jar com.android.dx.command.Main --dex --output=main.dex classes",
                   env=QUICK_JVM, timeout=300)
        output = self.shell(f"{art.dalvikvm} -cp main.dex:{app.dex()} MainKt", env={"LD_LIBRARY_PATH": app.LIBRARIES})
        self.assertRegex(output.stdout, r"(?s)elastic true\n.*reported [^\n]*observ.*reported STORM: .*push-#")

    def gradle(self, tasks, **options):
        version = shutil.which("gradle") and re.search(r"Gradle (\d+)", self.shell("gradle --version").stdout)
        if not version or int(version[1]) < 5:
            self.skipTest("there is no Gradle 5 or later on the PATH, and Debian has only 4")
        return self.shell(f"gradle --offline --no-daemon -g gradle-home -p project {tasks}", timeout=300, **options)

    @covers("docs/android.md", "implementation(")
    def test_gradle_finds_the_library(self, lines):
        self.write("project/settings.gradle.kts", "")
        self.write("project/build.gradle.kts", "plugins { java }\n" + lines.replace("path/to/headroom", str(ROOT))
                   + 'tasks.register("resolve") { println(configurations["runtimeClasspath"].singleFile) }\n')
        self.assertRegex(self.gradle("resolve").stdout, r"/build/dist/maven/.*\.aar\n")

    @covers("docs/dexcheck.md", "tasks.register")
    def test_gradle_runs_dexcheck(self, lines):
        """The files are real, and the tasks that would build them are empty."""
        project = self.folder / "project"
        self.write("project/settings.gradle", "include 'app', 'plugin'\n")
        for module, more in (("app", lines), ("plugin", "")):
            self.write(f"project/{module}/build.gradle", f"plugins {{ id 'base' }}\ntask assembleRelease\n{more}")
            self.write(f"project/{module}/build/outputs/mapping/release/mapping.txt", "lib.Price -> lib.Price:\n")
        hot_fix(project / "plugin/build/outputs/apk/release/plugin-release.apk",
                project / "app/build/outputs/apk/release/app-release.apk")
        result = self.gradle(":app:check", check=False)
        self.assertIn("error: lib: 1 class in both", result.stdout, result.stderr)
        self.assertIn("exit value 1", result.stderr)


class Rigs(Stage):
    @covers("tests/rigs/art/README.md", "OUT/bin/dex")
    def test_art(self, lines):
        self.write("x.c", "int x;\n")
        self.write("Main.java", "class Main { public static void main(String[] a) { System.out.println(6 * 7); } }")
        self.assertEqual(self.shell(lines.replace("OUT", str(Art(10).home))).stdout, "42\n")

    @covers("tests/rigs/bionic/README.md", "qemu-arm")
    def test_bionic(self, lines):
        require_rig(BUILD / "android/arm64-v8a/programs/patching")
        self.shell(lines, env={"B": "build/android"})


if __name__ == "__main__":
    main()
