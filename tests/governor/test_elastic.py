"""What the governor does when a C program runs out of addresses."""

import unittest

from governed import fields, governed
from harness import main, program, run, storm

STACKS = {"-s": 1040}


class Elastic(unittest.TestCase):
    def test_each_case(self):
        for bits in (32, 64):
            for case in run([program("elastic", bits), "--list"], check=True).stdout.split():
                with self.subTest(f"{bits}-bit {case}"), storm():
                    run(governed([program("elastic", bits), case]), limits=STACKS, check=True, timeout=30)

    def test_canaries_in_freed_ranges_stay_whole(self):
        for bits in (32, 64):
            with self.subTest(bits=bits):
                seen = fields(run(governed([program("canaries", bits), 3]), limits=STACKS, check=True))
                self.assertGreater(seen["trims"], 200)
                self.assertGreater(seen["threads"], 200)

    def test_a_limit_that_suffices_without_headroom_does_with_1_mb_more(self):
        def passes(command, kilobytes):
            return run(command, limits={"-v": kilobytes, **STACKS}).returncode == 0

        commands = [["/bin/true"], [program("calm", 64), "threads"], [program("pthreads", 32), "attributes"],
                    ["/usr/bin/python3", "-c", "bytearray(50 << 20)"]]
        for command in commands:
            low, high = 1000, 200000
            while high - low > 64:
                middle = (low + high) // 2
                low, high = (low, middle) if passes(command, middle) else (middle, high)
            with self.subTest(command=command, kilobytes=high):
                self.assertTrue(passes(governed(command), high + 1024))


if __name__ == "__main__":
    main()
