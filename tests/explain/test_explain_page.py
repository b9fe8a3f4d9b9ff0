"""The page, as headless Chromium shows it."""

import json
import os
import re
import shutil
import unittest
from html import escape, unescape

import harness
from explaining import MARKUP, Case, seed

# Runs in a page that frames the report, and leaves what the browser made of it in the title.
PROBE = """<script>
function probe(frame) {
  const page = frame.contentDocument, style = frame.contentWindow.getComputedStyle(page.body);
  const drawn = selector => [...page.querySelectorAll(selector)]
    .filter(e => e.getBoundingClientRect().width > 0).length;
  document.title = JSON.stringify({
    title: page.title, verdict: page.querySelector('h1').textContent, text: page.body.textContent,
    active: page.querySelectorAll('script,img,link,iframe,[onerror],[src],[href]').length,
    ink: style.color, paper: style.backgroundColor, overflow: page.body.scrollWidth > frame.clientWidth,
    blocks: drawn('.map rect[fill]'), edges: drawn('.edge'), cycle: drawn('.edge.cycle'),
    marks: drawn('.timeline circle'), bars: drawn('.families .bar')});
}
</script>"""


def luminance(colour):
    red, green, blue = ((int(part) / 255) ** 2.2 for part in re.findall(r"\d+", colour)[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


class Page(Case):
    def browse(self, *contents, dark=False):
        chromium = shutil.which("chromium")
        if chromium is None:
            raise unittest.SkipTest("chromium is not on the PATH")
        page, frame = self.folder / "page.html", self.folder / "frame.html"
        verdict = self.explain(*contents, options=["--html", page])["verdict"]
        frame.write_text(f'<meta charset=utf-8>{PROBE}<iframe width=1000 onload="probe(this)" '
                         f'srcdoc="{escape(page.read_text())}"></iframe>')
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update",
                 "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.folder / 'profile'}",
                 f"--blink-settings=preferredColorScheme={0 if dark else 1}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        dom = harness.run([chromium, *flags, "--dump-dom", frame.as_uri()], check=True).stdout
        seen = json.loads(unescape(re.search(r"<title>(\{.*?)</title>", dom, re.S)[1]))
        self.assertEqual((seen["verdict"], seen["active"], seen["overflow"]), (verdict, 0, False))
        darker, lighter = sorted(map(luminance, (seen["ink"], seen["paper"])))
        self.assertGreater((lighter + 0.05) / (darker + 0.05), 7)
        self.assertEqual(luminance(seen["paper"]) < 0.5, dark)
        return seen

    def test_markup_in_a_name_stays_text(self):
        full_map = "".join(seed("logs/tombstone.txt").splitlines(True)[7:14])
        seen = self.browse(seed("logs/anr.txt"), full_map)
        self.assertEqual(seen["title"], "headroom explain: deadlock")
        self.assertIn(MARKUP, seen["verdict"])
        self.assertEqual((seen["edges"], seen["cycle"], seen["bars"]), (4, 2, 6))
        self.assertGreater(seen["blocks"], 8)

    def test_the_picture_ends_at_a_3_gb_ceiling(self):
        page = self.folder / "page.html"
        self.explain("00010000-bf800000 rw-p 00000000 00:00 0\nbf800000-bfff0000 rw-p 00000000 00:00 0 [stack]\n",
                     options=["--html", page])
        self.assertEqual(re.findall(r">(0x\w+)</text>", page.read_text())[-1], "0xa8000000")

    def test_a_report_in_the_dark(self):
        seen = self.browse(seed("report/report.json").replace("push-#", MARKUP), dark=True)
        self.assertIn(MARKUP, seen["text"])
        self.assertEqual((seen["marks"], seen["blocks"]), (6, 3))


if __name__ == "__main__":
    harness.main()
