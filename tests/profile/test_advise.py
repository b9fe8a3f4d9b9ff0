"""`headroom advise`, on profiles from real runs and on a made-up fleet."""

import json
import re
import shlex

import harness
from governed import fields
from harness import ART_VERSIONS, HEADROOM, run
from learning import FIXED, ProfileTest

KB = 1024
PHONE = """headroom-profile 1
family name=pool-#-thread-# full_kb=1040 peak_kb=40 threads=900 created=2000
family name=OkHttp%20Dispatcher full_kb=1040 peak_kb=100 threads=5 created=9
family name=parser full_kb=1040 peak_kb=250 threads=1 overflow_kb=256 created=1
family library=libv8.so site=16 start=32 full_kb=1024 floor_kb=1024 peak_kb=12 threads=4 created=4
heap peak_kb=153600
"""
TABLET = """headroom-profile 1
family name=pool-#-thread-# full_kb=1040 peak_kb=70 threads=300 created=400
family name=renderer full_kb=1040 peak_kb=600 threads=1 created=1
"""


class Advise(ProfileTest):
    def advise(self, *texts, flags=("--json",)):
        paths = [self.folder / f"{i}.profile" for i in range(len(texts))]
        for path, text in zip(paths, texts):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return run([HEADROOM, "advise", *flags, *paths])

    def plan(self, *texts):
        return json.loads(self.advise(*texts).stdout)

    def test_merges_a_fleet(self):
        plan = self.plan(PHONE, TABLET)
        self.assertEqual([(f["name"], f["verdict"], f["threads"], f["peak_bytes"] // KB, f["recommended_bytes"] // KB)
                          for f in plan["families"]],
                         [("pool-#-thread-#", "shrink", 900, 70, 256), ("OkHttp Dispatcher", "shrink", 5, 100, 320),
                          ("lib:libv8.so", "own_size", 4, 12, 1024), ("parser", "overflowed", 1, 250, 1040),
                          ("renderer", "needs_all", 1, 600, 1040)])
        self.assertEqual(plan["saved_bytes"], (900 * (1040 - 256) + 5 * (1040 - 320)) * KB)
        self.assertEqual(plan["rules"], ["pool-#-thread-#=256K", "OkHttp Dispatcher=320K", "parser=keep"])
        self.assertEqual(plan["heap"]["floor_bytes"], 300 * KB * KB)
        self.assertEqual([f["name"] for f in plan["families"] if f["storm_cure"]], ["pool-#-thread-#"])
        self.assertEqual(plan, self.plan(TABLET + PHONE))

    def test_a_profile_that_powershell_saved(self):
        self.assertEqual(self.plan(PHONE.replace("\n", "\r\n").encode("utf-16")), self.plan(PHONE))

    def test_text(self):
        text = self.advise(PHONE, TABLET, flags=()).stdout
        self.assertRegex(text, r"900 +1040K +70K +256K +689M +pool-#-thread-#")
        for part in ("bounded pool", "ThreadFactory", "--rule 'parser=keep'", '.sizeThreads("OkHttp Dispatcher", 320)',
                     "--rule 'pool-#-thread-#=576K'", "--heap-floor 300M"):
            self.assertIn(part, text)

    def test_rollout_ends_at_the_recommended_sizes(self):
        """Pastes each next step into the next run, from observing on."""
        options, sizes = ["--observe"], []
        while len(sizes) < 6:
            sizes.append(fields(self.native("deep=20", "quiet=150", options=options, check=True))["deep_stack_kb"])
            step = run([HEADROOM, "advise", self.profile], check=True).stdout.split("Next step:")[1]
            options = shlex.split(" ".join(re.findall(r"--rule '.*'", step)))
            if not options:
                break
        self.assertEqual((sizes, self.overflows()), ([1040, 576, 320, 192, 128], []))

    def test_rules_and_thread_size_hold_on_art(self):
        version = ART_VERSIONS[0]
        self.java(version, "deep=200", "other", options=["--observe"])
        plan = self.plan(self.profile.read_text() + "family name=deep-# threads=500\n")
        seen = fields(self.java(version, "deep=200", "other", options=["--rule", ";".join(plan["rules"])]))
        self.assertEqual((seen["deep"], seen["deep_stack_kb"], seen["other_stack_kb"]), ("returned", 512, 128))
        wanted, added = map(int, re.search(r"\((\d+) - (\d+)\)", plan["families"][0]["storm_cure"]).groups())
        self.assertEqual(fields(self.java(version, f"sized={wanted - added}"))["sized_stack_kb"], wanted)

    def test_rule_for_a_library_covers_its_named_threads(self):
        family = "family library=app site=1 full_kb=8192 threads=2"
        plan = self.plan(f"headroom-profile 1\n{family} start=1 peak_kb=8\n{family} start=2 peak_kb=900 name=deep\n")
        self.assertEqual(plan["rules"], ["lib:app=1920K", "deep=1920K"])

    def test_holds_after_a_back_off(self):
        for _ in range(3):
            self.native("other", "abort", options=FIXED)
        step = self.plan(self.profile.read_text(), PHONE)["next_step"]
        self.assertEqual((step["kind"], step["rules"]), ("hold", []))

    def test_profile_as_people_save_it(self):
        logged = "".join(f"01-02 13:03:36.997 32165 32165 I app: {line}\n" for line in PHONE.splitlines())
        for text in ("\ufeff" + PHONE.replace("\n", "\r\n"), PHONE.replace("\n", "\r"), "My phone\n\n" + PHONE.strip(), logged,
                     PHONE.replace("family", "FAMILY").replace("_kb", "_KB")):
            self.assertEqual(self.plan(text), self.plan(PHONE))

    def test_damage_is_counted(self):
        self.assertEqual(self.plan(PHONE + "family name=x peak_kb=1O\nfamily name=y peak_k")["damaged_lines"], 2)

    def test_names_stay_text(self):
        profile = "headroom-profile 1\nfamily name=%1B[2J'$(x)%FF full_kb=1040 peak_kb=8 threads=200\n"
        text = self.advise(profile, flags=()).stdout
        self.assertTrue(text.isascii() and "\x1b" not in text and "--rule '??2J?$(x)*=128K'" in text, text)
        self.assertEqual(self.plan(profile)["families"][0]["name"], "??2J?$(x)*")

    def test_many_families_give_rules_that_run_accepts(self):
        lines = (f"family name=f{i:x} full_kb=1040 peak_kb=8 threads={i}\n" for i in range(1, 20000))
        rules = self.plan("headroom-profile 1\n" + "".join(lines))["rules"]
        self.assertIn(f"f{19999:x}=128K", rules)
        self.native("other", options=["--rule", ";".join(rules)], check=True)

    def test_bad_input_names_its_cause(self):
        for text, cause in [("hello\n", "not a profile"), ("", "not a profile"), ("headroom-profile 2\n", "newer"),
                            (b"\0\1", "NUL"), ("x" * 100_000, "4,096")]:
            result = self.advise(text)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(cause, result.stderr)
        for arguments, cause in [([], "needs a profile"), (["--jsn"], "no option"), ([self.folder], "directory"),
                                 ([self.folder / "none"], "No such file")]:
            self.assertIn(cause, run([HEADROOM, "advise", *arguments]).stderr)


if __name__ == "__main__":
    harness.main()
