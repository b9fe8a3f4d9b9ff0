"""Inputs for `headroom dexcheck` that are large in some other way than their bytes."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

import harness
from cost import Shape

sys.path.append(str(harness.ROOT / "tests/dex"))
from dexwriter import PUBLIC, Class, Method, archive, dex

MAPPING, BASELINE, WILDCARDS = "mapping.txt", "baseline.json", "wildcards.json"


def save(path: Path, classes: Iterable[Class]) -> Path:
    path.write_bytes(dex(*classes))
    return path


def small(name: str) -> Class:
    return Class(name, [Method("f")])


def virtual(name: str, code: Iterable[str] = ("divide",)) -> Method:
    return Method(name, list(code), PUBLIC)


def save_baseline(files: list[Path]) -> list[Path]:
    files[0].with_name(BASELINE).write_text(harness.run([harness.HEADROOM, "dexcheck", "--json", *files]).stdout)
    return files


def many_errors(folder: Path, count: int) -> list[Path]:
    """Each duplicate is a library of its own, and one class of the host calls them all."""
    library = [small(f"library{i}.Item") for i in range(count)]
    main = Class("app.Main", [Method(f"m{i}", [f"static library{i}.Item.f"]) for i in range(count)])
    (folder / MAPPING).write_text("".join([
        "app.Main -> app.Main:\n", *(f"    1:2:void use{i}():7:8 -> m{i}\n" for i in range(count)),
        *(f"library{i}.Item -> library{i}.Item:\n    void work() -> f\n" for i in range(count))]))
    (folder / WILDCARDS).write_text(json.dumps({"findings": [{"class": f"library{i}.*"} for i in range(count)]}))
    return save_baseline([save(folder / "host.dex", [main, *library]), save(folder / "patch.dex", library)])


def many_plugins(folder: Path, count: int) -> list[Path]:
    """Each has a hundred classes of its own, and ten that all have."""
    shared = [small(f"kotlin.Shared{i}") for i in range(10)]
    return save_baseline([save(folder / f"plugin{number}.dex", [*shared, *(Class(f"plugin{number}.C{i}") for i in range(100))])
                          for number in range(count)])


def many_dex_files(folder: Path, count: int) -> list[Path]:
    """In each, a class calls twenty duplicates, which call one more."""
    libraries = [[small(f"lib{n}.Leaf"), *(Class(f"lib{n}.C{i}", [Method("f", [f"static lib{n}.Leaf.f"])]) for i in range(20))]
                 for n in range(count)]
    callers = [Class(f"app.Main{n}", [Method("run", [f"static lib{n}.C{i}.f" for i in range(20)])]) for n in range(count)]
    names = ["classes.dex", *(f"classes{n}.dex" for n in range(2, count + 1))]
    return [archive(folder / "host.apk", {name: dex(main, *own) for name, main, own in zip(names, callers, libraries)}),
            archive(folder / "patch.apk", {name: dex(*own) for name, own in zip(names, libraries)})]


def deep_hierarchy(folder: Path, count: int) -> list[Path]:
    """A hundred chains of subclasses below one duplicate, each class overriding a method and called."""
    base = Class("lib.Base", [virtual("f"), virtual("g")])
    classes = [Class(f"app.C{chain}x{depth}", [virtual("f", [f"virtual app.C{chain}x{depth}.g"])],
                     f"app.C{chain}x{depth - 1}" if depth else base.name)
               for chain in range(100) for depth in range(count)]
    return [save(folder / "host.dex", [base, *classes]), save(folder / "patch.dex", [base])]


def wide_hierarchy(folder: Path, count: int) -> list[Path]:
    """A duplicate with a method for every ten of its subclasses, each method called through it."""
    base = Class("lib.Base", [virtual(f"m{i}") for i in range(count // 10)])
    classes = [Class(f"app.C{i}", [virtual("run", [f"virtual lib.Base.m{i // 10}"])], base.name) for i in range(count)]
    return [save(folder / "host.dex", [base, *classes]), save(folder / "patch.dex", [base])]


SHAPES = [
    Shape("Every duplicate is an error", "libraries", 2000, many_errors,
          ["text", "--json", "--sarif", f"--mapping {MAPPING}", f"--baseline {BASELINE}", f"--baseline {WILDCARDS}"]),
    Shape("Small plugins", "plugins", 100, many_plugins, ["text", f"--baseline {BASELINE}"]),
    Shape("Small dex files", "in each APK", 200, many_dex_files, ["text"]),
    Shape("Deep hierarchies", "levels", 25, deep_hierarchy, ["text"]),
    Shape("Wide hierarchy", "subclasses", 2000, wide_hierarchy, ["text"]),
]
