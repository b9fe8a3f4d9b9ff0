#!/usr/bin/python3
"""package.py ANDROID_JAR ABI...: writes build/dist/headroom.aar and the Maven folder beside it.

`make aar` runs it from the top of the checkout, once each ABI's library is built.
"""

import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

Files = dict[str, bytes]

SOURCES = Path("android/java")
DIST = Path("build/dist")
MIN_SDK = 21
NDK_MAJOR = 21  # Prefab wants one, and ignores it for a library with no C++ runtime


def archive(files: Files) -> bytes:
    """A zip that is the same on every build."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as bundle:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            bundle.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return output.getvalue()


def files_under(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def run_java_tool(android_jar: str, *command: str) -> Files:
    """What javac or javadoc makes of the sources."""
    with tempfile.TemporaryDirectory() as output:
        common = ["-encoding", "UTF-8", "-source", "8", "-bootclasspath", android_jar, "-Werror"]
        subprocess.run([*command, *common, "-d", output, *SOURCES.rglob("*.java")], check=True)
        return files_under(Path(output))


def as_json(**fields: object) -> bytes:
    return json.dumps(fields, indent=2).encode() + b"\n"


def native_files(abis: list[str], version: str) -> Files:
    module = "prefab/modules/headroom"
    files = {
        "prefab/prefab.json": as_json(schema_version=2, name="headroom", version=version, dependencies=[]),
        f"{module}/module.json": as_json(export_libraries=[], android={}),
        f"{module}/include/headroom.h": Path("include/headroom.h").read_bytes(),
    }
    for abi in abis:
        library = Path(f"build/android/{abi}/stripped/libheadroom.so").read_bytes()
        files[f"jni/{abi}/libheadroom.so"] = library
        files[f"{module}/libs/android.{abi}/libheadroom.so"] = library
        files[f"{module}/libs/android.{abi}/abi.json"] = as_json(
            abi=abi, api=MIN_SDK, ndk=NDK_MAJOR, stl="none", static=False)
    return files


def publish(version: str, artifacts: Files) -> None:
    """Lays artifacts out as a Maven repository. Their names are what follows the version."""
    shutil.rmtree(DIST / "maven", ignore_errors=True)
    files = {f"{version}/headroom-{version}{suffix}": data for suffix, data in artifacts.items()}
    files["maven-metadata.xml"] = (
        "<metadata><groupId>dev.headroom</groupId><artifactId>headroom</artifactId><versioning>"
        f"<release>{version}</release><versions><version>{version}</version></versions>"
        "</versioning></metadata>\n").encode()
    for name, data in files.items():
        path = DIST / "maven/dev/headroom/headroom" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        for algorithm in ("sha1", "sha256"):
            Path(f"{path}.{algorithm}").write_text(hashlib.new(algorithm, data).hexdigest())


def main(android_jar: str, abis: list[str]) -> None:
    version = re.findall(r"project\(headroom VERSION (\S+)", Path("CMakeLists.txt").read_text())[0]
    parts = files_under(Path("android/aar"))
    pom = parts.pop("pom.xml").replace(b"@VERSION@", version.encode())
    classes = run_java_tool(android_jar, "javac", "-target", "8", "-g", "-parameters", "-Xlint:all")
    javadoc = run_java_tool(android_jar, "javadoc", "-quiet", "-notimestamp", "-Xdoclint:all")
    aar = archive({**parts, **native_files(abis, version), "classes.jar": archive(classes),
                   "R.txt": b"", "META-INF/LICENSE": Path("LICENSE").read_bytes()})
    publish(version, {".aar": aar, ".pom": pom, "-sources.jar": archive(files_under(SOURCES)),
                      "-javadoc.jar": archive(javadoc)})
    (DIST / "headroom.aar").write_bytes(aar)
    print(f"Wrote {DIST}/headroom.aar, and dev.headroom:headroom:{version} in {DIST}/maven")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
