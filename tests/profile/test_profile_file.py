"""The profile's file: damage, kills, sharing and bounds."""

import fcntl
import os
import random
import signal
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import harness
from governed import fields, governed, headroom_lines
from harness import program, run
from learning import FIXED, STACK_KB, ProfileTest, facts

HEADER = "headroom-profile 1\n"
KILLS = int(os.environ.get("KILLS", 1000))


def others(count):
    return "".join(f"family name=other-{i} peak_kb={8 + i % 500}\n" for i in range(count))


class File(ProfileTest):
    def learn(self):
        self.assertEqual(self.native("deep=700", options=FIXED).returncode, -signal.SIGSEGV)

    def assert_remembers(self):
        self.assertEqual(fields(self.native("deep=700", options=FIXED, check=True))["deep_stack_kb"], STACK_KB)

    def test_kills_during_writes(self):
        """Each writer does nothing but write. The next start's own reading is checked too."""
        self.profile.write_text(HEADER + others(100))
        self.learn()
        command = [str(word) for word in governed([program("diver"), "deep=700", "scribble=8"], *FIXED, "--profile", self.profile)]
        self.native("deep=700", "marked=8", options=FIXED, check=True)
        subjects = [fact.get("name") for fact in facts(self.profile)]
        chance, drafts = random.Random(1), 0
        for _ in range(KILLS):
            with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
                lines = [writer.stdout.readline() for _ in range(3)]
                time.sleep(chance.uniform(0, 0.001))
                writer.kill()
            self.assertTrue(lines[1].startswith(b"deep_used="), lines)
            self.assertEqual([fact.get("name") for fact in facts(self.profile)], subjects)
            drafts += self.profile.with_suffix(".profile.draft").exists()
        print(f"{drafts} of {KILLS} kills came while a draft was open")
        self.assertGreater(drafts, KILLS // 10)
        self.assertLessEqual(len(list(self.folder.iterdir())), 2)

    def test_processes_share_it(self):
        copies = [self.folder / f"diver-{i}" for i in range(16)]
        for copy in copies:
            copy.write_bytes(program("diver").read_bytes())
            copy.chmod(0o755)
        with ThreadPoolExecutor(len(copies)) as pool:
            list(pool.map(lambda copy: run(governed([copy, "marked=8", *["save"] * 5, "deep=700"], *FIXED,
                                                    "--profile", self.profile, "--app-version", copy.name)), copies))
        self.assertEqual({fact["library"] for fact in self.overflows()}, {copy.name for copy in copies})

    def test_torn_or_corrupt_file_shrinks_nothing(self):
        self.native("deep=100", "other", check=True)
        whole, chance = self.profile.read_bytes(), random.Random(2)
        damaged = [whole[:length] for length in range(0, len(whole), 7)]
        for _ in range(30):
            at = chance.randrange(len(whole))
            damaged.append(whole[:at] + chance.randbytes(chance.randrange(1, 5)) + whole[at + 1:])
        damaged += [whole.replace(b"peak_kb=", b"peak_kb=" + digits) for digits in (b"4194", b"9" * 30, b"-")]
        for content in self.each(damaged):
            self.profile.write_bytes(content)
            seen = fields(self.native("deep=100", "other", options=FIXED, bits=32, check=True))
            self.assertGreaterEqual(min(seen["deep_stack_kb"], seen["other_stack_kb"]), 256, content)

    def test_good_lines_outlive_bad_ones(self):
        self.learn()
        _, *lines = self.profile.read_text().splitlines()
        text = "\r\n".join(["\ufeff" + HEADER.strip(), "family peak_kb=x", "\0" * 5000, "novelty a=1", *lines])
        self.profile.write_bytes(text.encode())
        self.assert_remembers()
        self.assertEqual([fact["kind"] for fact in facts(self.profile)], ["family", "app"])

    def test_file_that_is_not_ours_is_never_replaced(self):
        for content in self.each([b"headroom-profile 2\nfuture a=1\n", b"export EDITOR=vi\n", bytes(4096),
                                  random.Random(3).randbytes(5_000_000)]):
            self.profile.write_bytes(content)
            self.learn()
            self.assert_remembers()
            self.assertEqual(self.profile.read_bytes(), content)

    def test_newer_file_is_heeded_as_far_as_it_is_understood(self):
        self.learn()
        self.profile.write_text(self.profile.read_text().replace("profile 1", "profile 2").replace("family", "family colour=red"))
        self.assert_remembers()

    def test_pipe_and_folder_are_left_alone(self):
        for make, is_same in self.each([(os.mkfifo, stat.S_ISFIFO), (os.mkdir, stat.S_ISDIR)]):
            make(self.profile)
            self.native("other", options=FIXED, check=True, timeout=10)
            self.assertTrue(is_same(self.profile.stat().st_mode))

    def test_link_and_permissions_are_kept(self):
        target = self.folder / "target"
        target.touch(0o600)
        self.profile.symlink_to(target)
        self.learn()
        self.assertEqual((self.profile.is_symlink(), stat.S_IMODE(target.stat().st_mode), len(self.overflows())), (True, 0o600, 1))

    def test_unwritable_file_is_said_and_still_heeded(self):
        self.learn()
        before = self.profile.read_bytes()
        self.folder.chmod(0o555)
        for steps, limits in [(["undumpable"], {}), ([], {"-f": 0})]:
            result = self.native(*steps, "deep=700", "save", options=FIXED, limits=limits, check=True)
            (line,) = headroom_lines(result)
            self.assertIn("cannot write the profile", line)
            self.assertEqual(self.profile.read_bytes(), before)

    def test_stopped_writer_does_not_hang_the_program(self):
        with open(f"{self.profile}.draft", "w") as draft:
            fcntl.flock(draft, fcntl.LOCK_EX)
            self.assertIn("cannot write", self.native("other", check=True, timeout=10).stderr)

    def test_relative_path_holds_for_children(self):
        (self.folder / "elsewhere").mkdir()
        run(governed(["sh", "-c", f"cd elsewhere && {program('diver')} marked=8"], "--profile", self.profile.name),
            cwd=self.folder, check=True)
        self.assertIn("peak_kb", self.family("marked"))

    def test_size_is_bounded_and_overflows_are_kept(self):
        self.learn()
        self.profile.write_text(self.profile.read_text() + others(3000))
        self.assert_remembers()
        self.assertEqual((len(facts(self.profile)), len(self.overflows())), (128, 1))


if __name__ == "__main__":
    harness.main()
