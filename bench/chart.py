#!/usr/bin/python3
"""Draws docs/threads.svg, the README's chart, from the figures in docs/benchmarks.md."""

import re
from collections.abc import Iterator
from pathlib import Path

Row = dict[str, str]

DOCS = Path(__file__).resolve().parents[1] / "docs"
CHART = DOCS / "threads.svg"
TITLE = "Threads held before one is refused"
# The chart's name for each group of bars, and a pattern for the first cell of its row.
GROUPS = {"32-bit ART 10": "ART 10", "32-bit ART 14": "ART 14", "32-bit C": "32-bit C,.*"}
# Mid tones, which can be read on a white page and on a dark one.
INK = "#737b86"
COLOURS = {"Stock": "#8c959f", "Halved": "#c98a2b", "Headroom": "#2f81f7"}
WIDTH, SERIES_X, BAR_X, LONGEST_BAR = 600, 182, 190, 350
TITLE_HEIGHT, ROW_HEIGHT, BAR_HEIGHT, BASELINE, GAP = 34, 19, 15, 12, 12


def table_rows(markdown: str) -> Iterator[Row]:
    """The rows of every table, each as its cells by their headings."""
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.M):
        headings, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in table.splitlines())
        yield from (dict(zip(headings, row, strict=True)) for row in rows)


def figure(label: str, column: str) -> str:
    """The one cell of docs/benchmarks.md in that column, of a row whose first cell matches `label`."""
    rows = table_rows((DOCS / "benchmarks.md").read_text())
    cells = [row[column] for row in rows if column in row and re.fullmatch(label, next(iter(row.values())))]
    if len(cells) != 1:
        raise LookupError(f"benchmarks.md has {len(cells)} rows like {label!r} with a column {column!r}")
    return cells[0]


def text(x: int, y: int, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y + BASELINE}"{attributes}>{words}</text>'


def draw() -> str:
    counts = {group: {series: int(figure(label, series).replace(",", "")) for series in COLOURS}
              for group, label in GROUPS.items()}
    most = max(max(bars.values()) for bars in counts.values())
    bold = ' font-weight="bold"'
    shapes, sentences, y = [text(0, 4, TITLE, f' font-size="15"{bold}')], [], TITLE_HEIGHT
    for group, bars in counts.items():
        sentences.append(f"{group}: {', '.join(f'{series} {count}' for series, count in bars.items())}.")
        shapes.append(text(0, y, group, bold))
        for series, count in bars.items():
            length = round(LONGEST_BAR * count / most)
            shapes += [text(SERIES_X, y, series, ' text-anchor="end"'),
                       f'<rect x="{BAR_X}" y="{y}" width="{length}" height="{BAR_HEIGHT}" fill="{COLOURS[series]}"/>',
                       text(BAR_X + length + GAP // 2, y, f"{count:,}", bold if series == "Headroom" else "")]
            y += ROW_HEIGHT
        y += GAP
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{y - GAP}" '
        f'viewBox="0 0 {WIDTH} {y - GAP}" font-family="sans-serif" font-size="13" fill="{INK}">',
        f"<title>{TITLE}</title>", f"<desc>{' '.join(sentences)}</desc>", *shapes, "</svg>\n"])


if __name__ == "__main__":
    CHART.write_text(draw())
