"""pthreads stay pthreads: each case of pthreads.c prints the same with and without Headroom."""

import unittest

from governed import governed, headroom_lines
from harness import BUILD, main, program, run

BUILDS = [("pthreads", 64), ("pthreads", 32), ("pthreads_big_tls", 64), ("pthreads_big_tls", 32),
          ("pthreads_musl", 64)]


def output(name, bits, *arguments, options=None):
    command = [program(name, bits), *arguments]
    env = {"EXECUTABLE_STACK_LIBRARY": BUILD / f"programs/executable_stack{bits}.so",
           "MALLOC_ARENA_MAX": 1}  # so that only stacks make the address space grow
    return run(command if options is None else governed(command, *options), env=env,
               limits={"-s": 4096}, check=True, timeout=60)


class Pthreads(unittest.TestCase):
    def compare(self, name, bits, case):
        stock = output(name, bits, case).stdout
        calm = output(name, bits, case, options=[])
        self.assertEqual((calm.stdout, calm.stderr), (stock, ""))
        pressed = output(name, bits, case, "pressed", options=[])
        sizes_aside = [line for line in stock.splitlines()
                       if not line.startswith("size") and not line.endswith("frames")]
        if case != "locked_memory":
            self.assertEqual(pressed.stdout.splitlines(), sizes_aside)
        self.assertEqual(len(headroom_lines(pressed)), 1, pressed.stderr)

    def test_each_case_in_calm_and_under_pressure(self):
        for name, bits in BUILDS:
            for case in output(name, bits, "--list").stdout.split():
                with self.subTest(f"{name}{bits} {case}"):
                    self.compare(name, bits, case)

    def test_64_bit_time_on_32_bit_glibc(self):
        symbols = run(["nm", "-D", program("pthreads_time64_", 32)], check=True).stdout
        self.assertIn("__pthread_timedjoin_np64", symbols)
        self.compare("pthreads_time64_", 32, "timed_joins")

    def test_fixed_size_allows_for_big_static_tls(self):
        output("pthreads_big_tls", 64, "tls_destructors", options=["--stack-size", "128K"])


if __name__ == "__main__":
    main()
