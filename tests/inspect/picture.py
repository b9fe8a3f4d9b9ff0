"""Prints docs/top.svg: `headroom top` in tmux, while real ART under Headroom goes through a storm.

    PYTHONPATH=tests/support python3 tests/inspect/picture.py > docs/top.svg
"""

import html
import re
import time

import harness
from subjects import HERE, started
from terminal import terminal

COLUMNS, LINES, CELL_WIDTH, CELL_HEIGHT, MARGIN = 112, 22, 8.4, 18, 12
INK, PAPER = "#d7dae0", "#1c1f26"
COLOURS = [PAPER, "#e06c75", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", "#abb2bf"]
RESET, BOLD, DIM, UNDERLINE, REVERSE = 0, 1, 2, 4, 7


def capture():
    art = harness.Art(14)
    command = [art.dalvikvm, "-Xmx512m", "-cp", art.dex(HERE / "PushStorm.java"), "PushStorm"]
    libraries = ("lib/headroom/i686/libheadroom-preload.so", "programs/libcrowd32.so")
    env = {"ART_PRELOAD": " ".join(str(harness.BUILD / path) for path in libraries), "BALLAST_MB": 1600}
    with harness.storm(), started(*command, env=env) as app, \
            terminal([harness.HEADROOM, "top", "-d0.5", app.pid], COLUMNS, LINES) as screen:
        screen.screen_with("FAMILY")
        for _ in range(80):
            app.carry_on()
            time.sleep(0.04)
        time.sleep(0.6)
        return screen.tmux("capture-pane", "-peN").splitlines()


def runs(lines):
    """Each run of text, with its line, its column and the attributes in force."""
    style = {}
    for y, line in enumerate(lines):
        x = 0
        for codes, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", line):
            for code in map(int, filter(None, codes.split(";"))):
                style = {} if code == RESET else {**style, (code // 10 * 10 if code >= 30 else code): code % 10}
            yield y, x, text, style
            x += len(text)


def shapes(lines):
    for y, x, text, style in runs(lines):
        ink, paper = (COLOURS[style[key]] if style.get(key, 9) < 8 else usual for key,
                      usual in ((30, INK), (40, PAPER)))
        ink, paper = (paper, ink) if REVERSE in style else (ink, paper)
        left, top = MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT
        if text and paper != PAPER:
            yield (f'<rect x="{left:.1f}" y="{top}" width="{len(text) * CELL_WIDTH:.1f}" '
                   f'height="{CELL_HEIGHT}" fill="{paper}"/>')
        marks = {BOLD: ' font-weight="bold"', DIM: ' opacity=".6"', UNDERLINE: ' text-decoration="underline"'}
        for words in re.finditer(r"\S+(?: \S+)*", text):
            yield (f'<text x="{left + words.start() * CELL_WIDTH:.1f}" y="{top + 14}" fill="{ink}" '
                   f'textLength="{len(words[0]) * CELL_WIDTH:.1f}"{"".join(marks.get(key, "") for key in style)}>'
                   f"{html.escape(words[0])}</text>")


if __name__ == "__main__":
    width, height = round(2 * MARGIN + COLUMNS * CELL_WIDTH), 2 * MARGIN + LINES * CELL_HEIGHT
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
          'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">',
          "<title>headroom top during a thread storm on 32-bit ART</title>",
          f'<rect width="{width}" height="{height}" rx="6" fill="{PAPER}"/>', *shapes(capture()), "</svg>", sep="\n")
