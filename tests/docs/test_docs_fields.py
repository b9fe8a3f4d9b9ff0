"""The fields that the manual lists are in real JSON, and the fields of real JSON are in the manual."""

import json
import re

import manual
from governed import governed
from harness import ROOT, main, program, run
from stage import Stage, started

SOURCE = "".join(path.read_text() for path in (ROOT / "src").rglob("*.*"))


def keys(value):
    if isinstance(value, list):
        return {key for item in value for key in keys(item)}
    return {*value, *keys(list(value.values()))} if isinstance(value, dict) else set()


def words(spans):
    return {span.removesuffix("[]") for span in spans}


class Fields(Stage):
    def json(self, arguments):
        return json.loads(self.shell(f"headroom {arguments}", check=False).stdout)

    def assert_agree(self, page, outputs):
        self.assertEqual(words(manual.column(page, "Field")) - keys(outputs), set(), "not in the output")
        self.assertEqual(keys(outputs) - words(manual.spans(manual.prose(page))), set(), f"not in {page}")

    def failure_report(self):
        run(governed([program("governed_app"), "die"], "--report", self.folder / "failure.json"),
            limits={"-v": 60_000, "-s": 1024})
        return self.folder / "failure.json"

    def test_report(self):
        art = self.deadlocked_art(*governed([]))
        waiters = self.enterContext(started(program("waiters"), "acts")).pid
        failure = self.failure_report().read_text()
        self.assert_agree("docs/report.md", [json.loads(failure), self.json(f"top --json {art}"),
                                             self.json(f"threads --json {waiters}"), self.json("doctor --json")])
        (start,) = (span for span in manual.spans(manual.prose("docs/report.md")) if span.startswith('{"format"'))
        self.assertEqual(failure[:len(start)], start)

    def test_explain(self):
        self.add_crash()
        inputs = ["crash.txt", self.failure_report(), "tests/explain/seeds/logs/anr.txt"]
        outputs = [self.json(f"explain --json {name}") for name in inputs]
        for output in outputs:  # these are as in a report, and the page says so
            output["timeline"] = []
            for part in ("used", "largest_free"):
                (output["address_space"] or {})[part] = None
        self.assert_agree("docs/explain.md", outputs)

    def test_dexcheck(self):
        self.add_hot_fix()
        self.assert_agree("docs/dexcheck.md", self.json("dexcheck --json app.apk patch.jar")["findings"])

    def test_advise(self):
        self.add_profile()
        (listed,) = re.findall(r"^`--json` prints (.*?)\. ", manual.prose("docs/profile.md"), re.M | re.S)
        self.assertCountEqual(manual.spans(listed), self.json("advise --json app.profile"))

    def test_the_words_that_fields_can_hold(self):
        """Too many to bring about here, so each is looked for in the source."""
        for page, heading in [("report", "Meaning"), ("report", "Event"), ("explain", "`cause`"),
                              ("explain", "Meaning"), ("dexcheck", "Kind"), ("profile", "Key")]:
            for word in words(manual.column(f"docs/{page}.md", heading)):
                if re.fullmatch(r"[a-z][a-z_-]+", word) and word != "null":
                    self.assertTrue(re.search(rf'"{word}"|[" ]{word}[:=]|\({word}\)', SOURCE), f"{page}.md: {word}")


if __name__ == "__main__":
    main()
