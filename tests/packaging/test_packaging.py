"""The installed tree, moved from where it was installed; the Debian package; and FetchContent."""

import tempfile
import unittest
from pathlib import Path

from governed import fields
from harness import BUILD, ROOT, main, program, run

CONSUMER = Path(__file__).parent / "consumer.c"


class Packaging(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run(["cmake", "--install", BUILD, "--prefix", cls.folder / "first"], check=True)
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")

    def check_governs(self, headroom):
        for bits in (32, 64):
            result = run([headroom, "run", program("sized", bits), "storm"], check=True)
            self.assertGreater(fields(result)["trims"], 0)
        self.assertIn("usage", run([headroom, "explain", "--help"], check=True).stdout.lower())

    def build_with_cmake(self, name, find, *settings):
        source = self.folder / name
        source.mkdir()
        (source / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.21)\nproject(app C)\n{find}\nadd_executable(app {CONSUMER})\n"
            "target_link_libraries(app headroom::headroom)\n")
        run(["cmake", "-G", "Ninja", "-S", source, "-B", source / "build", *settings], check=True)
        run(["cmake", "--build", source / "build", "--target", "app"], check=True)
        self.assertEqual(fields(run([source / "build/app"], check=True))["threads"], 300)

    def test_command_governs_both_word_sizes(self):
        self.check_governs(self.prefix / "bin/headroom")

    def test_pkg_config(self):
        env = {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": self.prefix / "lib"}
        flags = run(["pkg-config", "--cflags", "--libs", "headroom"], env=env, check=True).stdout.split()
        run(["cc", CONSUMER, *flags, "-o", self.folder / "app"], check=True)
        self.assertEqual(fields(run([self.folder / "app"], env=env, check=True))["threads"], 300)

    def test_find_package_for_both_word_sizes(self):
        for bits in (32, 64):
            self.build_with_cmake(f"found{bits}", "find_package(headroom 0.1 REQUIRED)",
                                  f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DCMAKE_C_FLAGS=-m{bits}")

    def test_fetch_content(self):
        commit = run(["git", "-C", ROOT, "rev-parse", "HEAD"])
        if commit.returncode != 0:
            self.skipTest("this is not a git checkout")
        self.build_with_cmake("fetched", "include(FetchContent)\n"
                              f"FetchContent_Declare(headroom GIT_REPOSITORY file://{ROOT} GIT_TAG {commit.stdout})\n"
                              "FetchContent_MakeAvailable(headroom)")

    def test_man_page_has_each_command_and_option(self):
        page = run(["man", "--warnings", "-l", self.prefix / "share/man/man1/headroom.1"], check=True)
        self.assertEqual(page.stderr, "")
        for text in ("HEADROOM RUN", "HEADROOM DEXCHECK", "--min-stack SIZE", "--sarif"):
            self.assertIn(text, page.stdout)

    def test_completion(self):
        headroom, share = self.prefix / "bin/headroom", self.prefix / "share"
        bash = (f". {share}/bash-completion/completions/headroom; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1));"
                '_headroom "$1"; echo "${COMPREPLY[@]}"')
        # The function runs with stand-ins for the two builtins that need an interactive shell.
        zsh = ('_describe() { print -l $choices }; compadd() { print -l -- $choices }; words=("$@"); CURRENT=$#;'
               f"PREFIX=$words[-1]; fpath=({share}/zsh/site-functions); autoload _headroom; _headroom")
        for shell, script in (("bash", bash), ("zsh", zsh)):
            for words, expected in ((["ex"], "explain"), (["run", "--min"], "--min-stack")):
                self.assertIn(expected, run([shell, "-c", script, shell, headroom, *words], check=True).stdout)

    def test_debian_package(self):
        run([ROOT / "packaging/make-deb", BUILD], check=True)
        package = max((BUILD / "dist").glob("headroom_*.deb"), key=lambda path: path.stat().st_mtime)
        self.assertRegex(run(["dpkg-deb", "-f", package, "Depends"], check=True).stdout, "libc6 .*libzip")
        run(["dpkg-deb", "-x", package, self.folder / "deb"], check=True)
        self.check_governs(self.folder / "deb/usr/bin/headroom")


if __name__ == "__main__":
    main()
