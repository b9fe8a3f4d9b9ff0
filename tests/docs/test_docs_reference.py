"""What the manual names exists: links, files, options, calls and figures. And no code block is untested."""

import functools
import re
import unittest

import manual
import test_docs_samples  # noqa: F401, for its claims
import test_docs_snippets  # noqa: F401
from harness import BUILD, HEADROOM, ROOT, main, run
from manual import PAGES, chart

FLAG = r"(?<![\w-])--[a-z][a-z0-9-]+"
PAGES_OF = {"run": ["run", "heap", "profile", "inspect"], "threads": ["inspect"], "top": ["inspect"],
            "doctor": ["inspect"], "explain": ["explain"], "advise": ["profile"], "dexcheck": ["dexcheck"]}
# The words around each figure in the README, with its row and column in docs/benchmarks.md.
HEADLINES = [("ART 10 holds {}.", "ART 10, `--no-heap`", "Headroom"),
             ("holds {} threads", "`python3` under .*", "Headroom"),
             ("where it held {}.", "`python3` under .*", "Baseline"),
             ("gives {} MB more", "Headroom", "ART 10"),
             ("{} the time on ART", "Start and join, ART 10", "Ratio"),
             ("{} on glibc", "Create and join, 64-bit glibc", "Ratio"),
             ("`malloc` {}.", "`free` and `malloc` .*", "Ratio")]


@functools.cache
def help_of(*command):
    return run([HEADROOM, *command, "--help"], check=True).stdout


def default_of(option):
    """As `headroom run --help` gives it, in the manual's words."""
    off, text = re.search(rf"^  --(no-)?{option}\b(?!-).*\n(.*)", help_of("run"), re.M).groups()
    stated = re.search(r"\(default (\w+)\)", text)
    return stated[1] if stated else "on" if off else "off"


def java(name):
    return (ROOT / f"android/java/dev/headroom/{name.split('.')[0]}.java").read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", manual.prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Reference(unittest.TestCase):
    def test_each_code_block_has_a_test(self):
        claimed = {(page, manual.find(page, fragment)) for page, fragment in manual.CLAIMS}
        for page in PAGES:
            for block in manual.blocks(page):
                with self.subTest(page):
                    self.assertTrue(manual.is_commands(block) or (page, block) in claimed,
                                    f"no test @covers this block:\n{block}")
            self.assertNotRegex(manual.prose(page), r"(?m)^\s*(```|~~~)|\n\n(\t| {4})", "a block that was not read")

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", manual.prose(page)):
                target = ((ROOT / page).parent / path).resolve() if path else ROOT / page
                with self.subTest(page=page, link=path, anchor=anchor):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(str(target.relative_to(ROOT))))

    def test_the_readme_lists_each_page_and_command(self):
        for page in PAGES:
            if page.startswith("docs/"):
                self.assertIn(f"]({page})", PAGES["README.md"])
        listed = re.findall(r"^  (headroom (\w+).*?)  +(.*)", help_of(), re.M)
        self.assertCountEqual([name for _, name, _ in listed], PAGES_OF)
        self.assertEqual(re.findall(r"^(headroom (\w+).*?)  +(.*)", manual.find("README.md", "headroom top"), re.M),
                         listed)

    def test_files(self):
        for page, span in manual.all_spans():
            if re.fullmatch(r"(android|bench|build|cmake|docs|packaging|scripts|src|tests)/[\w./*-]*", span):
                if span.endswith(".deb"):  # tests/packaging makes it
                    continue
                pattern = re.sub(r"\b(ABI|NAME)\b", "*", span)
                with self.subTest(page=page, path=span):
                    self.assertTrue([*ROOT.glob(pattern), *(ROOT / page).parent.glob(pattern)])
        for name in manual.column("docs/architecture.md", "File"):
            self.assertTrue(list(ROOT.glob(f"src/governor/{name}.[ch]")), f"architecture.md names {name}")
        for name in manual.spans(" ".join(re.findall(r"^## .*\((.*)\)", PAGES["docs/benchmarks.md"], re.M))):
            self.assertTrue((ROOT / f"bench/bench_{name}.py").exists(), f"benchmarks.md names {name}")

    def test_each_option_is_on_its_page(self):
        for command, pages in PAGES_OF.items():
            text = " ".join(PAGES[f"docs/{page}.md"] for page in pages)
            self.assertEqual(set(re.findall(FLAG, help_of(command))) - set(re.findall(FLAG, text)), set(), command)

    def test_each_named_option_exists(self):
        for page, span in manual.all_spans():
            commands = [name for name, pages in PAGES_OF.items() if page in (f"docs/{each}.md" for each in pages)]
            known = re.findall(FLAG, " ".join(map(help_of, commands or PAGES_OF)))
            named = re.findall(FLAG, span) if span.startswith("--") else []
            named += ["--" + name.lower().replace("_", "-") for name in re.findall(r"^HEADROOM_(\w+)", span)]
            for flag in named:
                self.assertTrue(flag in known or f"--no{flag[1:]}" in known, f"{page}: {span}")

    def test_the_man_page_and_completion_have_each_option(self):
        page = run(["man", "-l", BUILD / "headroom.1"], env={"MANWIDTH": 80, "LC_ALL": "C"}, check=True).stdout
        self.assertLessEqual(max(map(len, page.splitlines())), 80)
        complete = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=2; _headroom "$1"; echo "${COMPREPLY[@]}"'
        for command in PAGES_OF:
            flags = set(re.findall(FLAG, help_of(command)))
            offered = run(["bash", "-c", complete, ROOT / "packaging/completion.bash", HEADROOM, command, "--"])
            self.assertEqual(set(offered.stdout.split()), flags)
            self.assertLessEqual(flags, set(re.findall(FLAG, page)))
        self.assertRegex(page, r"\n {7}--min-stack SIZE\n {14}trim")

    def test_defaults(self):
        checked = set()
        for page in PAGES:
            for row in chart.table_rows(PAGES[page]):
                name, default = next(iter(row.values())), row.get("Default")
                flag, method = re.match(r"`--(?:no-)?([\w-]+)", name), re.match(r"`(\w+?)(?:([KM])b)?\(", name)
                if default and flag:
                    self.assertEqual(default, default_of(flag[1]), f"{page}: {name}")
                    checked.add(flag[1])
                elif default and method and re.fullmatch(r"on|off|\d+", default):
                    option = re.sub("[A-Z]", lambda letter: f"-{letter[0].lower()}", method[1])
                    self.assertEqual(default + (method[2] if default.isdigit() else ""), default_of(option), name)
        self.assertLessEqual(set(re.findall(r"--([\w-]+) SIZE\n", help_of("run"))), checked)

    def test_c_calls(self):
        header = (ROOT / "include/headroom.h").read_text()
        for page, span in manual.all_spans():
            for name in re.findall(r"\bheadroom_[a-z_]+\b", span):
                self.assertTrue(f"{name}(" in header, f"{page}: {span}")

    def test_java_calls(self):
        named = [pair for _, span in manual.all_spans() for pair in re.findall(
            r"\b(Headroom|Config\.Builder|AddressSpace|Status|Snapshot|Event|Feature)\.(\w+)", span)]
        for page, heading, owner in [("android", "Call", "Headroom"), ("android", "`Config.Builder`", "Config.Builder"),
                                     ("heap", "`Config.Builder`", "Config.Builder"),
                                     ("heap", "Java, in `AddressSpace`", "AddressSpace")]:
            named += [(owner, call[1]) for span in manual.column(f"docs/{page}.md", heading)
                      if (call := re.match(r"(\w+)\(", span))]
        for owner, name in named:
            self.assertTrue(re.search(rf"public .* {name}\(|^  {name},", java(owner), re.M), f"{owner}.{name}")
        for owner, kind in [("Headroom", r"static \w+"), ("Config.Builder", "Builder"), ("AddressSpace", r"static \w+")]:
            public = {(owner, name) for name in re.findall(rf"public {kind} (\w+)\(", java(owner))}
            self.assertEqual(public - {*named, ("Config.Builder", "toBuilder")}, set(), "not in the manual")

    def test_the_chart_is_up_to_date(self):
        self.assertTrue(chart.CHART.read_text() == chart.draw(), "run bench/chart.py")

    def test_the_readme_has_the_benchmarks_figures(self):
        readme = " ".join(PAGES["README.md"].split())
        wanted = [words.format(chart.figure(label, column)) for words, label, column in HEADLINES]
        self.assertEqual([words for words in wanted if f" {words}" not in readme], [], "the README should say this")


if __name__ == "__main__":
    main()
