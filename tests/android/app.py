"""Runs tests/android/java and the sample app's classes on real ART, with the AAR's own classes.jar."""

import functools
import hashlib
import tempfile
import zipfile
from pathlib import Path

import harness
from governed import JAVA

TOOLS = harness.RIGS / "bionic"
AAR = harness.ROOT / "build/dist/headroom.aar"
LIBRARIES = harness.BUILD / "programs/art"
SOURCES = [JAVA / "Space.java", JAVA / "Storm.java", *Path(__file__).parent.glob("java/**/*.java"),
           *(harness.ROOT / "android/sample").glob("java/**/[PS]*.java"),
           *(harness.ROOT / "tests/heap/app").rglob("*.java"),
           *(harness.ROOT / "tests/profile/app").glob("*.java")]


@functools.cache
def dex(*more_sources):
    sources = sorted([*SOURCES, *more_sources])
    android = harness.require_rig(TOOLS / "android.jar")
    library = zipfile.ZipFile(harness.require_rig(AAR)).read("classes.jar")
    digest = hashlib.sha256(library + b"".join(source.read_bytes() for source in sources))
    output = harness.BUILD / "art" / digest.hexdigest()[:16] / "android.dex"
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=output.parent) as work:
            Path(work, "library.jar").write_bytes(library)
            harness.run(["javac", "-source", "8", "-target", "8", "-bootclasspath", android,
                         "-cp", "library.jar", "-d", "classes", *sources], cwd=work, check=True)
            harness.run(["java", "-cp", TOOLS / "com.android.dx.jar", "com.android.dx.command.Main",
                         "--dex", "--output=app.dex", "classes", "library.jar"], cwd=work, check=True)
            Path(work, "app.dex").rename(output)
    return output


def run(version, *arguments, flags=(), env=None, libraries=LIBRARIES, before=(), sources=(), check=True):
    """Runs a class, with no preload. `before` is put in front of the command, and `sources` are added."""
    art = harness.Art(version)
    command = [*before, art.dalvikvm, "-Xmx512m", *flags, "-cp", dex(*sources), *arguments]
    path = f"{libraries}:{art.jni_library('space', JAVA / 'space.c')}"
    return harness.run(command, env={"LD_LIBRARY_PATH": path, **(env or {})}, check=check)
