"""Writes small dex files, for the cases that no compiler at hand produces.

Code is a list of instructions such as "static lib.A.f", "virtual lib.A.g(int)", "new lib.A",
"string hello", "sget lib.A.count", "divide" or "nop". Methods return void and fields are ints.
"""

import dataclasses
import hashlib
import struct
import zipfile
import zlib

PUBLIC, PRIVATE, STATIC, FINAL, INTERFACE, ABSTRACT, CONSTRUCTOR = 1, 2, 8, 16, 0x600, 0x400, 0x10000
INVOKES = {"virtual": 0x6e, "super": 0x6f, "direct": 0x70, "static": 0x71, "interface": 0x72}
PLAIN = {"nop": 0x00, "return": 0x0e, "throw": 0x27, "divide": 0xb3}


@dataclasses.dataclass
class Method:
    name: str
    code: list = ("divide",)  # None for no code; a return is added unless it ends in a throw
    access: int = PUBLIC | STATIC
    registers: int = 1
    catches: str = None


@dataclasses.dataclass
class Class:
    name: str
    methods: list = ()
    parent: str = "java.lang.Object"
    interfaces: list = ()
    access: int = PUBLIC
    constants: dict = dataclasses.field(default_factory=dict)  # static fields, from 0 to 127


def descriptor(name):
    return {"int": "I", "void": "V"}.get(name) or f"L{name.replace('.', '/')};"


def split_member(text):
    """'a.B.f(int)' as ('La/B;', 'f', ('I',))."""
    path, _, parameters = text.rstrip(")").partition("(")
    owner, _, name = path.rpartition(".")
    return descriptor(owner), name, tuple(descriptor(each) for each in parameters.split(",") if each)


def shorty(parameters):
    return "V" + "".join(each[0] for each in parameters)


def uleb(*values):
    out = bytearray()
    for value in values:
        while value > 0x7f:
            out.append(value & 0x7f | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def utf16_units(text):
    data = text.encode("utf-16-le", "surrogatepass")
    return struct.unpack(f"<{len(data) // 2}H", data)


def numbered(items, key=None):
    return {item: number for number, item in enumerate(sorted(set(items), key=key))}


class Pools:
    def __init__(self, classes):
        strings, types, fields, methods = [], ["V", "I"], [], []
        for each in classes:
            types += map(descriptor, [each.name, each.parent, *each.interfaces])
            fields += [split_member(f"{each.name}.{name}") for name in each.constants]
            for method in each.methods:
                methods.append(split_member(f"{each.name}.{method.name}"))
                types += [descriptor(method.catches)] if method.catches else []
                for name, _, operand in (line.partition(" ") for line in method.code or ()):
                    if name in INVOKES or name == "sget":
                        (fields if name == "sget" else methods).append(split_member(operand))
                    elif name == "new":
                        types.append(descriptor(operand))
                    elif name == "string":
                        strings.append(operand)
        for owner, name, parameters in fields + methods:
            types += [owner, *parameters]
            strings += [name, shorty(parameters)]
        self.strings, self.types = numbered(strings + types, utf16_units), numbered(types, utf16_units)
        self.protos = numbered(parameters for _, _, parameters in methods)
        self.fields, self.methods = numbered(fields), numbered(methods)

    def instruction(self, line):
        name, _, operand = line.partition(" ")
        if name in INVOKES:
            return [INVOKES[name] | (name != "static") << 12, self.methods[split_member(operand)], 0]
        if name == "new":
            return [0x22, self.types[descriptor(operand)]]
        if name == "sget":
            return [0x60, self.fields[split_member(operand)]]
        return [0x1a, self.strings[operand]] if name == "string" else [PLAIN[name]]

    def code(self, method):
        lines = list(method.code) + ([] if "throw" in method.code[-1:] else ["return"])
        units = [unit for line in lines for unit in self.instruction(line)]
        item = struct.pack(f"<4H2I{len(units)}H", method.registers, not method.access & STATIC, 1,
                           bool(method.catches), 0, len(units), *units)
        if method.catches:
            item += bytes(len(units) % 2 * 2) + struct.pack("<I2H", 0, len(units), 1)
            item += uleb(1, 1, self.types[descriptor(method.catches)], 0)
        return item


def class_data(pools, each, code_offsets):
    def listed(members):
        rows, last = b"", 0
        for number, *rest in sorted(members):
            rows, last = rows + uleb(number - last, *rest), number
        return rows

    fields = [(pools.fields[split_member(f"{each.name}.{name}")], PUBLIC | STATIC)
              for name in each.constants]
    direct, virtual = [], []
    for method in each.methods:
        number = pools.methods[split_member(f"{each.name}.{method.name}")]
        (direct if method.access & (STATIC | PRIVATE | CONSTRUCTOR) else virtual).append(
            (number, method.access, code_offsets.get((each.name, method.name), 0)))
    return uleb(len(fields), 0, len(direct), len(virtual)) + b"".join(
        map(listed, [fields, direct, virtual]))


def seal(part):
    """Gives a dex file the right signature and checksum."""
    signed = hashlib.sha1(part[32:]).digest() + part[32:]
    return part[:8] + struct.pack("<I", zlib.adler32(signed)) + signed


def dex(*classes, version=35, start=0, container_size=None):
    pools = Pools(classes)
    header_size = 0x78 if version >= 41 else 0x70
    tables = [(pools.strings, 4), (pools.types, 4), (pools.protos, 12), (pools.fields, 8),
              (pools.methods, 8), (classes, 32)]
    data_start = start + header_size + sum(len(table) * size for table, size in tables)
    data = bytearray()

    def place(item, alignment=1):
        data.extend(bytes(-len(data) % alignment) + item)
        return data_start + len(data) - len(item)

    def type_list(types):
        numbers = [pools.types[each] for each in types]
        return place(struct.pack(f"<I{len(types)}H", len(types), *numbers), 4) if types else 0

    code = {(each.name, method.name): place(pools.code(method), 4)
            for each in classes for method in each.methods if method.code is not None}
    ids = bytearray()
    for units in map(utf16_units, pools.strings):
        text = "".join(map(chr, units)).encode("utf-8", "surrogatepass")
        ids += struct.pack("<I", place(uleb(len(units)) + text + b"\0"))
    for each in pools.types:
        ids += struct.pack("<I", pools.strings[each])
    for each in pools.protos:
        ids += struct.pack("<3I", pools.strings[shorty(each)], pools.types["V"], type_list(each))
    for owner, name, _ in pools.fields:
        ids += struct.pack("<2HI", pools.types[owner], pools.types["I"], pools.strings[name])
    for owner, name, each in pools.methods:
        ids += struct.pack("<2HI", pools.types[owner], pools.protos[each], pools.strings[name])
    for each in classes:
        values = b"".join(bytes([0x04, value]) for _, value in sorted(each.constants.items()))
        ids += struct.pack("<8I", pools.types[descriptor(each.name)], each.access,
                           pools.types[descriptor(each.parent)],
                           type_list([descriptor(name) for name in each.interfaces]), 0xffffffff, 0,
                           place(class_data(pools, each, code)),
                           place(uleb(len(each.constants)) + values) if values else 0)
    map_offset = place(bytes(4), 4)

    size = header_size + len(ids) + len(data)
    header = b"dex\n%03d\0" % version + bytes(24)
    header += struct.pack("<6I", size, header_size, 0x12345678, 0, 0, map_offset)
    offset = start + header_size
    for table, item_size in tables:
        header += struct.pack("<2I", len(table), offset if table else 0)
        offset += len(table) * item_size
    header += struct.pack("<4I", 0, 0, container_size or size, start) if version >= 41 else struct.pack(
        "<2I", len(data), data_start)
    return seal(bytes(header + ids + data))


def container(*parts):
    """Format 041: several dex files, each given as a list of classes, in one."""
    total = sum(len(dex(*classes, version=41)) for classes in parts)
    whole = b""
    for classes in parts:
        whole += dex(*classes, version=41, start=len(whole), container_size=total)
    return whole


def archive(path, entries, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return path
