"""What explain's tests share: running it, and small inputs in the formats of Android's tools."""

import json
import tempfile
import unittest
from pathlib import Path

import harness

SEEDS = Path(__file__).parent / "seeds"
MARKUP = "</script><img src=x onerror=document.title='owned'>"
TRY_AGAIN = 'Throwing OutOfMemoryError "pthread_create (1040KB stack) failed: Try again"'
NO_STACK = "pthread_create failed: couldn't allocate 1069056-bytes mapped space: Out of memory"
NO_TASK = "pthread_create failed: clone failed: Try again"


def seed(name):
    return (SEEDS / name).read_text()


def logcat(pid, text, tag="app", level="W", time="01-02 03:04:05.678"):
    return "".join(f"{time} {pid:5} {pid + 1:5} {level} {tag:8}: {line}\n" for line in text.splitlines())


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def protobuf_tombstone():
    """A 32-bit app whose address space is full."""
    mappings = [(0x10000, 0xFF000000, "[anon:scudo:secondary]"), (0xFF100000, 0xFF900000, "[stack]")]
    return b"".join([
        field(2, "maker/model/device:13/build"), field(5, 4321), field(9, "com.example.app"),
        field(14, "Scudo ERROR: internal map failure (NO MEMORY) requesting 64KB\n"),
        *(field(16, field(1, tid) + field(2, field(2, f"worker-{tid}"))) for tid in (1, 2, 3)),
        *(field(17, field(1, a) + field(2, b) + field(4, 1) + field(7, name)) for a, b, name in mappings),
        field(18, field(2, field(2, 4321) + field(6, NO_STACK))), field(19, field(1, 7)),
    ])


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.saved = 0

    def save(self, content):
        if isinstance(content, Path):
            return content
        self.saved += 1
        path = self.folder / f"input{self.saved}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_explain(self, *contents, options=(), **arguments):
        return harness.run([harness.HEADROOM, "explain", *options, *map(self.save, contents)], **arguments)

    def explain(self, *contents, options=()):
        """The JSON for files, each given as a path, as text or as bytes."""
        return json.loads(self.run_explain(*contents, options=["--json", *options], check=True).stdout)

    def assert_cause(self, cause, *contents, certain=None):
        result = self.explain(*contents)
        self.assertEqual(result["cause"], cause, result)
        if certain is not None:
            self.assertEqual(result["certain"], certain, result)
        if cause != "none":
            self.assertTrue(result["evidence"] and result["advice"], result)
        return result

    def assert_deadlock(self, result, cycle, behind=(), waiting=()):
        def names(threads):
            return sorted(thread["name"] for thread in threads)

        (deadlock,) = result["threads"]["deadlocks"]
        self.assertEqual(result["cause"], "deadlock")
        self.assertEqual(names(deadlock["threads"]), sorted(cycle))
        self.assertEqual(names(deadlock["stuck_behind"]), sorted(behind))
        self.assertEqual(names(result["threads"]["waiting"]), sorted(waiting))
