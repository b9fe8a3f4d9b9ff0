"""The project's Markdown as data: code blocks, code spans, tables, and which test claims a block."""

import functools
import re
import sys
import textwrap

from harness import ROOT

sys.path.append(str(ROOT / "bench"))
import chart  # noqa: E402

PAGES = {str(path.relative_to(ROOT)): path.read_text()
         for pattern in ("*.md", "docs/*.md", "tests/rigs/*/README.md") for path in sorted(ROOT.glob(pattern))}
BLOCK = re.compile(r"^```\w*\n(?P<fenced>(?s:.*?))^```\n|(?<=\n\n)(?P<indented>(?: {4}.*\n|\n(?= {4}))+)", re.M)
COMMAND = re.compile(r"([A-Z_]+=\S+ )*(headroom |make\b|ctest |cmake |python3 \S|adb |\.ci/run|build/\S+ )")
CLAIMS = []


def blocks(page):
    return [textwrap.dedent(match["fenced"] or match["indented"]) for match in BLOCK.finditer(PAGES[page])]


def prose(page):
    return BLOCK.sub("", PAGES[page])


def spans(text):
    """What stands between backticks."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", text)]


def all_spans():
    return [(page, span) for page in PAGES for span in spans(prose(page))]


def column(page, heading):
    """The code spans under that heading, in all of a page's tables."""
    found = [span for row in chart.table_rows(PAGES[page]) for span in spans(row.get(heading, ""))]
    assert found, f"{page} has no column {heading}"
    return found


def is_commands(block):
    """Whether test_docs_commands.py runs it, with no test of its own."""
    return all(COMMAND.match(line) for line in block.splitlines() if line)


def find(page, fragment):
    found = [block for block in blocks(page) if fragment in block]
    assert len(found) == 1, f"{page} has {len(found)} code blocks with {fragment!r}"
    return found[0]


def covers(page, *fragments):
    """Claims the blocks of a page that hold those fragments, and passes them to the test."""
    CLAIMS.extend((page, fragment) for fragment in fragments)

    def decorate(test):
        @functools.wraps(test)
        def with_blocks(self):
            test(self, *(find(page, fragment) for fragment in fragments))
        return with_blocks
    return decorate
