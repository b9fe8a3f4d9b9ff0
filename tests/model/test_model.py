"""Checks the models of the trim protocols with spin, and that it finds each mistake planted in them."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import main, run

HERE = Path(__file__).resolve().parent

STUCK = "invalid end state"
DISAGREE = "assertion violated guard_and_bounds_agree"
FAULTS = {
    "park.pml": {
        "TRIM_WITHOUT_CLAIM": DISAGREE,
        "WAKE_WITHOUT_ASKING": DISAGREE,
        "RELEASE_WITHOUT_WAKE": STUCK,
        "SLEEP_WITHOUT_COMPARING": STUCK,
        "HANDLER_PARKS_AGAIN": "assertion violated .parking!=",
        "SELF_REGROWTH_KEEPS_CLAIM": STUCK,
        "MOVE_DURING_OVERFLOW": DISAGREE,
        "OLD_PAGE_STAYS_PROTECTED": DISAGREE,
        "TRIM_WITHOUT_MARGIN": "assertion violated frames_are_open",
    },
    "native.pml": {
        "NO_SECOND_LOOK_AT_SP": "unmapped&&has_frame",
        "NO_SECOND_LOOK_AT_PAGES": "unmapped&&touched",
        "NO_REOPEN": "closed==unmapped",
    },
}


def search(model, fault):
    """What spin says after it has been through every state, or has met the first error."""
    with tempfile.TemporaryDirectory() as folder:
        run(["spin", f"-DFAULT={fault}", "-a", HERE / model], cwd=folder, check=True)
        # Partial order reduction is unsound beside a `provided` clause.
        run(["gcc", "-w", "-DBFS", "-DNOREDUCE", "-DMEMLIM=1000", "-o", "pan", "pan.c"],
            cwd=folder, check=True)
        return run(["./pan", "-w22", "-n"], cwd=folder, timeout=400).stdout


@unittest.skipUnless(shutil.which("spin"), "spin is not installed")
class Models(unittest.TestCase):
    def test_no_state_is_wrong(self):
        for model in FAULTS:
            with self.subTest(model):
                report = search(model, "NONE")
                self.assertIn("errors: 0\n", report)
                self.assertNotRegex(report, "not completed|depth too small")
                print(f"\n{model}:", *re.findall(r"\d+ (?:states(?=, stored)|transitions)", report))

    def test_each_planted_mistake_is_found(self):
        for model, faults in FAULTS.items():
            planted = re.findall(r"FAULT [=!]= (\w+)", (HERE / model).read_text())
            self.assertEqual(set(planted), set(faults))
            for fault, error in faults.items():
                with self.subTest(fault):
                    self.assertRegex(search(model, fault), f"pan:1: .*{error}")


if __name__ == "__main__":
    main()
