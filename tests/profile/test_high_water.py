"""High-water marks against the depth that each thread really reached."""

import itertools

import harness
from governed import fields
from harness import ART_VERSIONS
from learning import FIXED, ProfileTest, facts

PAGE = 4096
ART_PROBE = 8192
DEPTHS_KB = (8, 12, 20, 33, 64, 150, 400, 700, 900)


class Native(ProfileTest):
    def assert_marks(self, *steps, options=(), bits=64, depths=DEPTHS_KB):
        for depth in self.each(depths):
            with self.subTest(depth=depth, bits=bits, options=options):
                self.folder.chmod(0o777)
                result = self.native(*(step.format(depth) for step in steps), options=options, bits=bits, check=True)
                self.assertIn(self.family("marked")["peak_kb"] * 1024 - fields(result)["used"], range(2 * PAGE + 1))

    def test_threads_that_exited(self):
        for bits, options in itertools.product((32, 64), ([], ["--observe"])):
            self.assert_marks("marked={}", bits=bits, options=options)

    def test_threads_alive_at_exit(self):
        self.assert_marks("staying={}")

    def test_stack_that_a_deeper_family_had_before(self):
        for options in ([], ["--observe"]):
            self.assert_marks("quiet=500", "marked={}", options=options, depths=(8, 12, 150))

    def test_deepest_member_counts(self):
        self.assert_marks("marked=8", "marked=8", "marked={}", "marked={}", depths=(20, 400))
        self.native("marked=8", check=True)
        self.assertGreaterEqual(self.family("marked")["peak_kb"], 400)

    def test_process_that_is_not_dumpable(self):
        self.assert_marks("undumpable", "marked={}")

    def test_pages_that_mincore_cannot_see(self):
        """A filter stands in for swap, which a test cannot turn on."""
        for before, thread in itertools.product((["undumpable"], []), ("marked={}", "staying={}")):
            self.assert_marks(*before, "swapped", "nap=120", thread, depths=(33, 700))

    def test_peak_raises_the_floor(self):
        self.native("deep=300", check=True)
        seen = fields(self.native("deep=300", "other", options=FIXED, check=True))
        self.assertIn(seen["deep_stack_kb"], range(600, 700))
        self.assertEqual((seen["other_stack_kb"], self.overflows()), (256, []))

    def test_peak_stops_trims(self):
        self.assertGreater(fields(self.native("storm=100"))["threads"], 80)
        (family,) = facts(self.profile)
        self.profile.write_text(self.profile.read_text().replace(f"peak_kb={family['peak_kb']}", "peak_kb=220"))
        self.assertIn(fields(self.native("storm=100"))["threads"], range(25, 50))


class Java(ProfileTest):
    def test_marks(self):
        modes = {"interpreted": (["-Xint"], []), "compiled": ([], ["warm"])}
        for version, mode in self.each(itertools.product(ART_VERSIONS, modes)):
            flags, warm = modes[mode]
            names = dict(zip("abcdefghi", DEPTHS_KB))
            seen = fields(self.java(version, *warm, "other", *(f"{n}={kb}" for n, kb in names.items()), flags=flags))
            for name, depth in names.items():
                with self.subTest(version=version, mode=mode, depth=depth):
                    written_pages = -(-seen[f"{name}_used"] // PAGE)
                    error = self.family(f"{name}-#")["peak_kb"] * 1024 - written_pages * PAGE
                    self.assertIn(error, range(ART_PROBE + 1))


if __name__ == "__main__":
    harness.main()
