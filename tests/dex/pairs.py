"""Seeded pairs of Java programs that share a class, lib.Target, and use it in many ways."""

import dataclasses
import random

import real_art

# What the duplicated method does to r.
BODIES = {
    "arithmetic": "r = x * 3;",
    "reads a field": "r = x + value;",
    "calls a leaf": "r = leaf(x);",
    "calls out": "r = Thread.currentThread().getStackTrace().length;",
    "may throw": "if (x == 0) throw new IllegalArgumentException();",
    "always throws": None,
    "divides": "r = 100 / x;",
    "indexes": "r = table[x - 1];",
    "follows null": "r = (x == 0 ? null : table).length;",
    "allocates": "table = new int[(x & 7) - 1];",
    "loads a string": 'label = "not in the boot image";',
    "loops": "for (int i = 0; i < x; i++) r = r * 31 + i;",
}

# How app.Main reaches it: a member of Main, and the expression that it returns. RECEIVER is the
# class that Main names.
CALLS = {
    "static": ("", "RECEIVER.work(x)"),
    "constructor": ("", "new RECEIVER(x).hashCode()"),
    "final method": ("RECEIVER it = new RECEIVER();", "it.work(x)"),
    "exact type": ("", "((Item) new RECEIVER()).work(x)"),
    "virtual": ("RECEIVER it = new RECEIVER();", "it.work(x)"),
    "interface": ("Item it = new RECEIVER();", "it.work(x)"),
    "platform interface": ("java.util.function.IntToLongFunction it = new RECEIVER();",
                           "(int) it.applyAsLong(x)"),
    "super": ("Child it = new Child();", "it.go(x)"),
    "chain": ("", "Hop.go(x)"),
    "chain of duplicates": ("", "Hop.go(x)"),
    "other receiver": ("Item it = new Other(); Item unused = new RECEIVER();", "it.work(x)"),
    "class initialiser": ("static int once = RECEIVER.work(1);", "once"),
    "not called": ("", "x"),
}
STATIC_CALLS = {"static", "chain", "chain of duplicates", "class initialiser", "not called"}
ITEM_CALLS = {"exact type", "interface", "other receiver"}


@dataclasses.dataclass
class Pair:
    seed: int
    order: str
    call: str
    inheritance: str
    body: str
    padding: int  # statements of 4 code units; ART inlines up to 32
    try_block: str
    dex_file: str
    winner: str

    @classmethod
    def of(cls, seed):
        pick = random.Random(seed).choice
        pair = cls(seed, order=pick(["parent-first", "child-first"]), call=pick(list(CALLS)),
                   inheritance=pick(["none", "none", "base duplicated", "subclass duplicated",
                                     "default method"]),
                   body=pick(list(BODIES)), padding=pick([0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8]),
                   try_block=pick(["none", "none", "none", "in the caller", "in the callee"]),
                   dex_file=pick(["same"] * 5 + ["second"]),
                   winner=pick(["identical", "changed", "changed", "lacks the method"]))
        if pair.inheritance == "default method" and (
                pair.call in STATIC_CALLS | {"constructor", "final method"}
                or pair.body == "reads a field" or pair.body in {"allocates", "loads a string"}):
            pair.inheritance = "base duplicated"
        if pair.call == "platform interface" and pair.winner == "lacks the method":
            pair.winner = "changed"
        return pair

    @property
    def size(self):
        return f"{['0 to 8', '12 to 20', '24 to 32'][self.padding // 3]} units of padding"

    def _method(self, changed):
        step = f"r = r * 31 + {9 if changed else 7};"
        work = BODIES[self.body]
        code = f"{work} {step * self.padding}" if work else step * self.padding
        if self.try_block == "in the callee":
            code = f"try {{ r += 7 / r; {code} }} catch (ClassCastException e) {{ r = 2; }}"
        end = "value = r;" if self.call == "constructor" else f"return r{' + 1' * changed};"
        code = f"{{ int r = x; {code} {end if work else 'throw new IllegalStateException();'} }}"
        if self.call == "constructor":
            return f"public Target(int x) {code}"
        modifier = ("static" if self.call in STATIC_CALLS else "final" if self.call == "final method"
                    else "default" if self.inheritance == "default method" else "")
        name = "long applyAsLong" if self.call == "platform interface" else "int work"
        return f"public {modifier} {name}(int x) {code}"

    def _library(self, version):
        """The classes of package lib, by name, as the shadowed file or the winner has them."""
        lacks = version == "lacks the method"
        method = "" if lacks else self._method(changed=version == "changed")
        classes = {}
        supertype = "java.util.function.IntToLongFunction" if self.call == "platform interface" else ""
        if self.call in ITEM_CALLS:
            supertype = "Item"
            classes["Item"] = f"interface Item {{ {'' if lacks else 'int work(int x);'} }}"
        static = "static" if self.call in STATIC_CALLS else ""
        if self.inheritance == "default method":
            classes["Target"] = f"""interface Target {supertype and 'extends'} {supertype} {{
                int[] table = new int[8]; static int leaf(int x) {{ return x + 5; }} {method} }}"""
            classes["Sub"] = "class Sub implements Target {}"
        else:
            classes["Target"] = f"""class Target {supertype and 'implements'} {supertype} {{
                {static} int value; {static} Object label; static int[] table = new int[8];
                private {static} int leaf(int x) {{ return x + 5; }} public Target() {{}} {method} }}"""
            passes_on = f"public Sub(int x) {{ super({'' if lacks else 'x'}); }}"
            if self.inheritance != "none":
                classes["Sub"] = f"""class Sub extends Target {{ public Sub() {{}}
                    {passes_on if self.call == 'constructor' else ''} }}"""
        if self.call.startswith("chain"):
            classes["Hop"] = f"""class Hop {{ public static int go(int x) {{
                return {'x' if lacks else 'RECEIVER.work(x)'} + 1; }} }}"""
        return classes

    def _sources(self, package, classes):
        receiver = "Target" if self.inheritance == "none" else "Sub"
        return [f"package {package}; import lib.*; public {text}".replace("RECEIVER", receiver)
                for text in classes]

    def _application(self):
        member, call = CALLS[self.call]
        code = f"return {call};"
        if self.try_block == "in the caller":
            code = f"try {{ {code} }} catch (ClassCastException e) {{ return 0; }}"
        classes = [f"""class Main implements java.util.function.IntUnaryOperator {{ {member}
                   public int applyAsInt(int x) {{ {code} }} }}"""]
        if self.call == "super":
            classes.append("class Child extends RECEIVER { int go(int x) { return super.work(x); } }")
        if self.call == "other receiver":
            classes.append("class Other implements Item { public int work(int x) { return 4; } }")
        return classes

    def write(self, folder):
        """Saves both sides. Returns the jars to come: the one with app.Main, and the winner."""
        ours, theirs = self._library("identical"), self._library(self.winner)
        second = [f"lib/{name}" for name in ours] if self.dex_file == "second" else []
        shadowed = real_art.write_sources(
            folder / f"shadowed{self.seed}",
            self._sources("lib", ours.values()) + self._sources("app", self._application()), second)
        duplicated = {"Sub" if self.inheritance == "subclass duplicated" else "Target"}
        if self.call == "chain of duplicates":
            duplicated.add("Hop")
        if self.order == "parent-first":  # a host cannot do without its classes' supertypes
            duplicated |= {"Target", "Item"}
        winner = real_art.write_sources(
            folder / f"winner{self.seed}", self._sources("lib", theirs.values()),
            compile_only=[f"lib/{name}" for name in theirs if name not in duplicated])
        return shadowed, winner
