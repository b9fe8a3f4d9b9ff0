"""Runs tests/android/java and the sample app's classes on real ART, with the AAR's own classes.jar."""

import functools
import tempfile
import zipfile
from pathlib import Path

import harness
from governed import JAVA

TOOLS = harness.RIGS / "bionic"
AAR = harness.ROOT / "build/dist/headroom.aar"
LIBRARIES = harness.BUILD / "programs/art"
SOURCES = [JAVA / "Space.java", JAVA / "Storm.java", *Path(__file__).parent.glob("java/**/*.java"),
           *(harness.ROOT / "android/sample").glob("java/**/[PS]*.java")]


@functools.cache
def dex():
    folder = tempfile.TemporaryDirectory()
    classes, android = Path(folder.name, "classes"), harness.require_rig(TOOLS / "android.jar")
    library = zipfile.ZipFile(harness.require_rig(AAR)).extract("classes.jar", folder.name)
    harness.run(["javac", "-source", "8", "-target", "8", "-bootclasspath", android, "-cp", library,
                 "-d", classes, *SOURCES], check=True)
    harness.run(["java", "-cp", TOOLS / "com.android.dx.jar", "com.android.dx.command.Main", "--dex",
                 f"--output={folder.name}/app.dex", classes, library], check=True)
    return folder


def run(version, *arguments, flags=(), env=None, libraries=LIBRARIES, before=(), check=True):
    """Runs a class, with no preload. `before` is put in front of the command."""
    art = harness.Art(version)
    command = [*before, art.dalvikvm, "-Xmx512m", *flags, "-cp", Path(dex().name, "app.dex"), *arguments]
    path = f"{libraries}:{art.jni_library('space', JAVA / 'space.c')}"
    return harness.run(command, env={"LD_LIBRARY_PATH": path, **(env or {})}, check=check)
