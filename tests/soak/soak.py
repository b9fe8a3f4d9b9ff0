"""The soak: seeded rounds of everything at once, in a full 32-bit space, on glibc and on ART.

Each platform has one process that lives throughout, in which growth would show. Between its rounds
come short lives with seeded options, preloaded or installed, for what happens once in a process: the
first trim, the first executable stack, heap clamps, and the exit. A seed fixes the choices, but not
the scheduling.
"""

import argparse
import collections
import os
import random
import re
import select
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from governed import JAVA, governed
from harness import ART_VERSIONS, BUILD, HEADROOM, ROOT, Art, program, run, storm

PLATFORMS = {"glibc": None, **{f"ART {version}": version for version in ART_VERSIONS}}
SOURCES = [ROOT / "tests/soak/java/Soak.java", ROOT / "tests/heap/java/Live.java",
           JAVA / "Storm.java", JAVA / "Space.java"]
HANG_SECONDS = 60
MOST_SHORT_ROUNDS = 4
SETTINGS = {"HEADROOM_PROFILE": "profile", "HEADROOM_REPORT": "report.json", "HEADROOM_STACK_SIZE": "512K",
            "HEADROOM_RULE": "kept-#=keep;sized-#=1536K", "HEADROOM_THRESHOLD": "90%",
            "HEADROOM_HEAP_STEP": "8M", "HEADROOM_CUSHION": "8M",
            "SOAK_INSTALL": str(BUILD / "lib/headroom/i686/libheadroom.so")}
# malloc's arenas, the JIT's code and the pool of stacks differ by this much from round to round.
NOISE = {"address_kb": 8192, "mappings": 40, "descriptors": 0}
LEAST_ROUNDS_FOR_GROWTH = 20
ROUTINE = re.compile("overflowed a stack|No such thread for suspend|Large object allocation|"
                     "Throwing OutOfMemoryError| W dalvikvm: logging")


class Failure(Exception):
    pass


class Subject:
    """One governed process, which runs a round whenever it is asked to."""

    def __init__(self, platform, seed, settings):
        self.platform, self.random = platform, random.Random(seed)
        self.samples, self.last = [], {}
        command, stack_kb = [program("soak", 32)], self.random.choice([1040, 2048, 8192])
        if version := PLATFORMS[platform]:
            art = Art(version)
            command, stack_kb = [art.dalvikvm, "-Xmx512m", "-Xusejit:true", "-cp", art.dex(*SOURCES), "Soak"], 1024
        limits = [f"--stack={stack_kb << 10}"]
        if settings.keys() & SETTINGS.keys() and self.random.random() < 0.3:
            limits.append(f"--as={3 << 30}")
        self.name = f"{platform}, seed {seed}, {limits}, {settings}"
        if "SOAK_INSTALL" not in settings:
            command = governed(command)
        self.folder = tempfile.TemporaryDirectory(prefix="headroom-soak-", ignore_cleanup_errors=True)
        self.log = Path(self.folder.name) / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["prlimit", *limits, *command],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0, cwd=self.folder.name,
                env={**os.environ, **settings, "HEADROOM_HEAP_FLOOR": "64M", "XDG_STATE_HOME": self.folder.name,
                     "LD_LIBRARY_PATH": BUILD / "programs"},
                start_new_session=True)

    def fail(self, what):
        lines = [line for line in self.log.read_text(errors="replace").splitlines() if not ROUTINE.search(line)]
        raise Failure("\n".join([f"{self.name}, round {len(self.samples) + 1}: {what}", *lines[:200]]))

    def wait(self):
        try:
            return self.process.wait(HANG_SECONDS)
        except subprocess.TimeoutExpired:
            return self.hung()

    def hung(self):
        self.fail("it hangs\n" + run([HEADROOM, "threads", self.process.pid]).stdout)

    def round(self, milliseconds):
        """Returns the round's counts."""
        with storm():
            began = time.monotonic()
            if self.process.poll() is None:
                self.process.stdin.write(f"{self.random.getrandbits(31)} {milliseconds}\n".encode())
            if not select.select([self.process.stdout], [], [], HANG_SECONDS)[0]:
                self.hung()
            line = self.process.stdout.readline().decode()
        if not line.startswith("threads="):
            self.fail(line or f"it ended with {self.wait()}")
        seen = {name: int(value) for name, value in (word.split("=") for word in line.split())}
        self.sample(seen["heap_kb"] + seen.pop("malloc_free_kb"))
        since = {name: seen[name] - self.last.get(name, 0) for name in ("trims", "refusals")}
        since["clamped_kb"] = self.last.get("heap_kb", seen["heap_kb"] and 1 << 20) - seen["heap_kb"]
        self.last = dict(seen)
        del seen["heap_kb"]
        return {"rounds": 1, "seconds": time.monotonic() - began, **seen, **since}

    def sample(self, left_out_kb):
        """The Java heap is left out, or its clamps would hide a leak. So is malloc's free memory:
        where brk is blocked, glibc maps ranges for its main arena and never unmaps them."""
        proc = Path(f"/proc/{self.process.pid}")
        self.samples.append({"address_kb": int((proc / "statm").read_text().split()[0]) * 4 - left_out_kb,
                             "mappings": len((proc / "maps").read_bytes().splitlines()),
                             "descriptors": len(os.listdir(proc / "fd"))})

    def finish(self):
        with storm():
            self.process.stdin.close()
            status = self.wait()
        if status:
            self.fail(f"at its exit it ended with {status}")
        # It may exit amid a fork. The pipe closes when its last child has gone too.
        if not select.select([self.process.stdout], [], [], HANG_SECONDS)[0]:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.fail("a child hangs")

    def close(self):
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        with self.process, self.folder:
            pass


def levels(samples):
    """Each gauge's median in the second quarter of a life, when it has warmed up, and in the last."""
    quarter = len(samples) // 4
    return {name: [statistics.median_low(sample[name] for sample in part)
                   for part in (samples[quarter:2 * quarter], samples[-quarter:])] for name in NOISE}


def grown(samples):
    return [name for name, (early, late) in levels(samples).items() if late - early > NOISE[name]]


class Soak:
    def __init__(self, seed, round_ms=1000, platforms=tuple(PLATFORMS)):
        self.random, self.round_ms = random.Random(seed), round_ms
        self.totals = {platform: collections.Counter() for platform in platforms}
        self.subjects, self.failures, self.growth = {}, [], {}

    def start(self, platform, lasting):
        settings = {name: value for name, value in SETTINGS.items() if not lasting and self.random.random() < 0.35}
        if lasting:  # libc's cache of dead stacks fills at any time, and its 40 MB would look like a leak
            settings["GLIBC_TUNABLES"] = "glibc.pthread.stack_cache_size=0"
        self.totals[platform]["processes"] += 1
        return Subject(platform, self.random.getrandbits(31), settings)

    def attempt(self, key, step):
        """A subject that fails is replaced, so that one run can find several faults."""
        try:
            step(key)
        except Failure as failure:
            self.failures.append(str(failure))
            print(f"FAILED: {failure}\n", flush=True)
            self.subjects.pop(key).close()

    def advance(self, key):
        platform, lasting = key
        if key not in self.subjects:
            self.subjects[key] = self.start(platform, lasting)
        subject = self.subjects[key]
        self.totals[platform].update(subject.round(self.round_ms))
        if not lasting and subject.random.randrange(MOST_SHORT_ROUNDS) < len(subject.samples):
            self.retire(key)

    def retire(self, key):
        subject = self.subjects[key]
        if len(subject.samples) >= LEAST_ROUNDS_FOR_GROWTH:
            self.growth[f"{subject.platform}, {len(subject.samples)} rounds"] = levels(subject.samples)
            if names := grown(subject.samples):
                subject.fail(f"growth in {names}: {levels(subject.samples)}")
        subject.finish()
        self.subjects.pop(key).close()

    def run(self, seconds):
        """Every platform gets a round, however short the time."""
        deadline = time.monotonic() + seconds
        keys = [(platform, lasting) for lasting in (True, False) for platform in self.totals]
        try:
            turn = 0
            while turn < len(self.totals) or time.monotonic() < deadline:
                self.attempt(keys[turn % len(keys)], self.advance)
                turn += 1
                time.sleep(0.01)  # for whoever else waits for the storm lock
            for key in list(self.subjects):
                self.attempt(key, self.retire)
        finally:
            for subject in self.subjects.values():
                subject.close()

    def print(self):
        print(f"| | {' | '.join(self.totals)} |\n|---|{'---:|' * len(self.totals)}")
        for name in dict.fromkeys(name for counts in self.totals.values() for name in counts):
            print(f"| {name} | {' | '.join(f'{counts[name]:,.0f}' for counts in self.totals.values())} |")
        for life, gauges in self.growth.items():
            print(f"{life}: " + ", ".join(f"{name} {early:,} to {late:,}" for name, (early, late) in gauges.items()))
        print(f"{len(self.failures)} failures")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1200)
    parser.add_argument("--seed", type=int, default=os.environ.get("SEED", "1"))
    parser.add_argument("--only", choices=PLATFORMS, action="append")
    arguments = parser.parse_args()
    soak = Soak(arguments.seed, platforms=arguments.only or PLATFORMS)
    soak.run(arguments.seconds)
    soak.print()
    sys.exit(bool(soak.failures))


if __name__ == "__main__":
    main()
