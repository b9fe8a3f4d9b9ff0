"""Inputs for `headroom explain` that are large in some other way than a long, quiet log."""

import json
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

import harness
from cost import Shape

sys.path.append(str(harness.ROOT / "tests/explain"))
from explaining import NO_STACK, TRY_AGAIN, field, logcat, seed

PAGE = 4096
MAPPING_NAMES = ["[anon:libc_malloc]", "/system/lib64/libpart{}.so", "", "[anon:stack_and_tls:{}]", "/dev/kgsl-3d0"]
ALL_FORMS = ["text", "--json", "--html"]


def word(number: int) -> str:
    """A name for each number that stays distinct when digits are folded."""
    return str(number).translate(str.maketrans("0123456789", "ghijklmnop"))


def save(path: Path, parts: Iterable[str]) -> list[Path]:
    path.write_text("".join(parts))
    return [path]


def crashes(folder: Path, count: int) -> list[Path]:
    return save(folder / "logcat.txt", (
        logcat(500, f"Start proc {pid}:com.example.{word(pid)}/u0a1 for service", "ActivityManager")
        + logcat(pid, f"{NO_STACK}\n{TRY_AGAIN} (VmSize {4_100_000 + pid} kB)", level="F")
        for pid in range(1000, 1000 + count)))


def crash_loop(folder: Path, count: int) -> list[Path]:
    """A service that restarts, with a new file each time."""
    lines = ["headroom: thread 'job' overflowed a stack that was shrunk from 8M to 256K\n",
             "worker: Cannot allocate memory\n", "sh: 1: Cannot fork\n"]
    return [path for number in range(count) for path in save(folder / f"{number}.log", lines)]


def tombstones(folder: Path, count: int) -> list[Path]:
    tombstone = seed("logs/tombstone.txt")
    return save(folder / "tombstones.txt", (tombstone.replace("4321", str(pid)) for pid in range(1, count + 1)))


def protobuf_tombstone(folder: Path, count: int) -> list[Path]:
    path = folder / "tombstone.pb"
    path.write_bytes(b"".join([
        field(1, 1), field(2, "maker/model/device:13/build"), field(5, 4321), field(14, NO_STACK),
        *(field(16, field(1, tid) + field(2, field(2, word(tid)))) for tid in range(count)),
        *(field(17, field(1, 2 * PAGE * i) + field(2, 2 * PAGE * i + PAGE) + field(4, 1)
                + field(7, f"[anon:stack_and_tls:{i}]")) for i in range(1, count + 1))]))
    return [path]


def trace(pid: int, owners: list[int]) -> str:
    """An ANR trace in which thread number i, from 1, waits for owners[i - 1]."""
    threads = "".join(f'"{word(tid)}" prio=5 tid={tid} Blocked\n  at app.Job.run(Job.java:7)\n'
                      f"  - waiting to lock <0x{owner:08x}> (a java.lang.Object) held by thread {owner}\n"
                      f"  - locked <0x{tid:08x}> (a java.lang.Object)\n\n" for tid, owner in enumerate(owners, 1))
    return (f"----- pid {pid} at 2024-01-02 03:04:05 -----\nCmd line: com.example.{word(pid)}\n\n"
            f"DALVIK THREADS ({len(owners)}):\n{threads}----- end {pid} -----\n")


def many_cycles(folder: Path, count: int) -> list[Path]:
    return save(folder / "traces.txt", [trace(7, [(i ^ 1) + 1 for i in range(count)])])


def one_chain(folder: Path, count: int) -> list[Path]:
    """A jstack dump in which each thread waits for the next, and the last two for each other."""
    return save(folder / "jstack.txt", ["Full thread dump OpenJDK 64-Bit Server VM:\n\n", *(
        f'"{word(i)}" #{i} prio=5 tid=0x{i:x} nid=0x{i:x} waiting for monitor entry\n'
        "   java.lang.Thread.State: BLOCKED (on object monitor)\n"
        f"\t- waiting to lock <0x{i + 1 if i < count else i - 1:x}> (a java.lang.Object)\n"
        f"\t- locked <0x{i:x}> (a java.lang.Object)\n\n" for i in range(1, count + 1)), "JNI global refs: 5\n"])


def scattered_map(folder: Path, count: int) -> list[Path]:
    starts = (0x7000000000 + PAGE * (i * 8 + i * i % 5) for i in range(count))
    return save(folder / "maps", [*(
        f"{start:x}-{start + PAGE:x} rw-p 00000000 00:00 0   {MAPPING_NAMES[i % len(MAPPING_NAMES)].format(i)}\n"
        for i, start in enumerate(starts)), "7ff0000000-7ff0800000 rw-p 00000000 00:00 0   [stack]\n"])


def bugreport(folder: Path, count: int) -> list[Path]:
    path = folder / "bugreport.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("main_entry.txt", "bugreport.txt")
        for pid in range(1, count):
            archive.writestr(f"FS/data/anr/anr_{pid}", trace(pid, [2, 1] + [1] * 18))
    return [path]


def many_reports(folder: Path, count: int) -> list[Path]:
    report = json.loads(seed("report/report.json"))
    return save(folder / "reports.json", (json.dumps(report | {"pid": pid}) + "\n" for pid in range(1, count + 1)))


def large_report(folder: Path, count: int) -> list[Path]:
    report = json.loads(seed("report/report.json"))
    report["families"] = [{"name": word(i), "count": 1} for i in range(count)]
    report["threads"] = [{"tid": i, "name": word(i), "family": word(i), "state": "futex"} for i in range(count)]
    return save(folder / "report.json", [json.dumps(report)])


SHAPES = [
    Shape("Logcat in which every process dies", "processes", 3000, crashes, ALL_FORMS),
    Shape("One service's logs, with no pid", "files", 1000, crash_loop, ["text"]),
    Shape("Text tombstones", "crashes", 2000, tombstones, ["text"]),
    Shape("Protobuf tombstone", "threads and stacks", 10_000, protobuf_tombstone, ["text"]),
    Shape("ANR trace, deadlocked in pairs", "families", 10_000, many_cycles, ALL_FORMS),
    Shape("jstack dump, one chain of locks", "families", 10_000, one_chain, ["text", "--html"]),
    Shape("Map with no two neighbours alike", "mappings", 50_000, scattered_map, ["text", "--html"]),
    Shape("Bugreport zip of ANR traces", "files", 900, bugreport, ["text"]),
    Shape("Reports, one a line", "processes", 1000, many_reports, ["text"]),
    Shape("One report", "families", 10_000, large_report, ["text", "--json"]),
]
