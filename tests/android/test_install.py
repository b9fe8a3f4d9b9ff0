"""headroom_install() and the governor behind it, on glibc and on real bionic."""

import os
import unittest

import harness
import platforms

MB = 1024


class Install(unittest.TestCase):
    def each_case(self, program, platform, env=None):
        for case in platform.cases(program):
            with self.subTest(platform=platform.name, case=case):
                seen = platform.run_case(program, case, env)
                self.assertLess(seen.get("growth_kb", 0), 4 * MB)
                if seen:
                    print(platform.name, case, seen)

    def test_in_calm(self):
        for platform in platforms.all_platforms():
            rounds = os.environ.get("ROUNDS", 300 if platform.emulator else 10000)
            self.each_case("installing", platform, {"ROUNDS": rounds})

    def test_in_a_full_address_space(self):
        for platform in platforms.all_platforms():
            if platform.bits == 32:
                self.each_case("pressure", platform)


if __name__ == "__main__":
    harness.main()
