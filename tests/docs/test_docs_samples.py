"""The manual's samples of output and of files, beside what the product really prints and reads."""

import json
import re

from harness import main
from heap_cases import run_heap
from manual import covers
from stage import Class, Stage, archive, dex

NUMBER = r"\b(?:0x[0-9a-f]+|\d[\d,]*(?:\.\d+)?)(?: ?[KMGT]B?\b)?"


def shape(text):
    """The words, without the figures, their units and plurals, or the width of the columns."""
    return re.sub(r"(# \w+?)e?s\b", r"\1", re.sub(NUMBER, "#", " ".join(text.split())))


class Samples(Stage):
    def assert_like(self, sample, output):
        """Each line of the sample is somewhere in the output. It may leave words out, with dots."""
        for line in sample.splitlines():
            for piece in re.split(r"\[?\.\.\.\]?", line):
                self.assertIn(shape(piece), shape(output), f"\n\nThe real output:\n{output}")

    def play(self, session):
        """Runs the lines with a prompt, compares what follows each, and returns their statuses."""
        statuses = []
        for command, sample in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
            result = self.shell(f"set +e\n{command}\nexit", check=False)
            self.assert_like(sample, result.stdout + result.stderr)
            statuses.append(result.returncode)
        return statuses

    @covers("docs/inspect.md", "Deadlock of")
    def test_threads(self, sample):
        self.assert_like(sample, self.shell(f"headroom threads {self.deadlocked_art()}").stdout)

    @covers("docs/inspect.md", "THREADS LEFT")
    def test_doctor(self, sample):
        self.assert_like(sample, self.shell("headroom doctor", limits={"-v": 1_000_000}).stdout)

    @covers("docs/heap.md", "headroom: malloc")
    def test_the_heap_message(self, sample):
        self.assertIn(sample.strip(), run_heap(10, "Cases", "burst")["said"])

    @covers("docs/profile.md", "$ headroom run")
    def test_an_overflow_happens_once(self, session):
        self.add_app()
        self.assertEqual(self.play(session), [139, 0, 0])

    @covers("docs/profile.md", "Recommended")
    def test_advise(self, sample):
        """A profile with the sample's measurements gives the sample's advice."""
        lines = ["headroom-profile 1"]
        for row in sample.splitlines()[1:]:
            threads, stack, peak, _, _, name, *overflowed = re.split(r"K? {2,}", row.strip())
            lines.append(f"family name={name.replace(' ', '%20')} full_kb={stack} peak_kb={peak} threads={threads}"
                         + " overflow_kb=256" * len(overflowed))
        output = self.shell("headroom advise -", input="\n".join(lines) + "\n").stdout
        self.assertIn(" ".join(sample.split()), " ".join(output.split()))

    @covers("docs/profile.md", "headroom-profile 1")
    def test_a_profile(self, profile):
        advice = json.loads(self.shell("headroom advise --json -", input=profile).stdout)
        self.assertEqual((advice["damaged_lines"], len(advice["families"]), advice["disabled"]),
                         (0, profile.count("\nfamily "), 1))
        self.assertGreater(advice["heap"]["peak_bytes"], 0)

    @covers("docs/dexcheck.md", "$ headroom dexcheck")
    def test_dexcheck(self, session):
        self.add_hot_fix()
        self.assertEqual(self.play(session), [1])

    @covers("docs/dexcheck.md", '{"findings"')
    def test_a_baseline(self, baseline):
        for name in ("app-release.apk", "patch.jar"):
            archive(self.folder / name, {"classes.dex": dex(Class("kotlin.Unit"), Class("lib.Other"))})
        self.write("baseline.json", baseline)
        before, after = (json.loads(self.shell(
            f"headroom dexcheck --json --order child-first {option} app-release.apk patch.jar").stdout)["findings"]
            for option in ("", "--baseline baseline.json"))
        self.assertLessEqual(set(json.loads(baseline)["findings"][0]), set(before[0]))
        self.assertCountEqual([finding["class"] for finding in before], ["kotlin.Unit", "lib.Other"])
        self.assertEqual([finding["class"] for finding in after], ["lib.Other"])


if __name__ == "__main__":
    main()
