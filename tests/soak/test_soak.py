"""Five seconds of the soak; `make soak` runs twenty minutes."""

import unittest

from harness import main
from soak import NOISE, PLATFORMS, Soak, grown


class ShortSoak(unittest.TestCase):
    def test_five_seconds(self):
        for platform in PLATFORMS:
            with self.subTest(platform=platform):
                soak = Soak(seed=1, round_ms=700, platforms=[platform])
                soak.run(5 / len(PLATFORMS))
                soak.print()
                self.assertEqual(soak.failures, [])
                for name in "threads", "canaries", "trims":
                    self.assertGreater(soak.totals[platform][name], 0, name)

    def test_a_leak_counts_as_growth_and_warming_up_does_not(self):
        for name in NOISE:
            flat = dict.fromkeys(NOISE, 0)
            leaking = [{**flat, name: turn * (NOISE[name] // 10 + 1)} for turn in range(40)]
            self.assertEqual(grown(leaking), [name])
            self.assertEqual(grown(leaking[:10] + leaking[10:11] * 30), [])


if __name__ == "__main__":
    main()
