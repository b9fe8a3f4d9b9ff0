"""fuzz_seeds.py FOLDER: writes the inputs from which fuzz_dex starts."""

import sys
from pathlib import Path

from dexwriter import ABSTRACT, INTERFACE, PUBLIC, Class, Method, container, dex

ITEM = Class("app.Item", [Method("f", None, PUBLIC | ABSTRACT),
                          Method("d", access=PUBLIC)], access=INTERFACE)
MAIN = Class("app.Main", [
    Method("run", [
        "static a.b.a(app.Item,int)", "interface app.Item.f", "interface app.Item.d",
        "virtual java.lang.Thread.run", "static lib.Hop.go"
    ])
])
HOP = Class("lib.Hop", [Method("go", ["new a.b", "virtual a.b.f"])])
MAPPING = b"shop.Price -> a.b:\n    int cents -> n\n    1:2:void in():3 -> a\n    1:2:void share(app.Item,int):8 -> a\n"


def price(*more, count=1):
    methods = [
        Method("a(app.Item,int)", ["sget a.b.n", "string \U0001f600"], catches="java.lang.Error"),
        Method("f", access=PUBLIC), *more
    ]
    return Class("a.b", methods, "java.lang.Thread", ["app.Item"], constants={"n": count})


host = [MAIN, ITEM, HOP, price(Method("run", ["direct a.b.f"], PUBLIC))]
seeds = {"patch": dex(*host) + dex(HOP, price(count=2)) + MAPPING,
         "container": container(host[:2], host[1:]) + dex(ITEM, Class("a.b"), version=39),
         "same": dex(*host[1:]) * 2}
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, content in seeds.items():
    (folder / name).write_bytes(content)
