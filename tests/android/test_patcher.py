"""The GOT patcher, on each libc, against a library in each form that linkers make."""

import unittest

import harness
import platforms


class Patcher(unittest.TestCase):
    def test_every_case(self):
        for platform in platforms.all_platforms():
            cases = platform.cases("patching")
            victims = sorted(platform.programs.glob("libvictim_*.so"))
            self.assertEqual(len(victims), 3)
            for case in cases:
                for victim in victims[:1] if case.startswith("survives") else victims:
                    with self.subTest(platform=platform.name, case=case, victim=victim.name):
                        platform.run_case("patching", case, env={"VICTIM": victim.name})


if __name__ == "__main__":
    harness.main()
