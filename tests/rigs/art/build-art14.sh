#!/bin/bash
# Like build-art.sh, with the same OUTDIR/bin, but the runtime is Android 14's, from Debian
# trixie, running on trixie's glibc from OUTDIR/sysroot.  trixie's prebuilt libart cannot run code
# (see files14/native.mk), so it is rebuilt from its source package.
#
#   [ARCH=i386|amd64] [COMPILER=1|0] build-art14.sh OUTDIR
#
# Debian has no Android 14 libcore, so the class library is Android 10's (from build-art.sh), with
# the fields and methods ART 14 looks for added: see files14/delta.txt.
set -euo pipefail

# shellcheck source=files/common.sh
source "$(dirname "$(realpath "$0")")/files/common.sh"
FILES14=${FILES}14
BASE=${BASE:-$WORK/art10} # an ART 10 build, which is made if it is not there

SUITE=trixie
SOURCES=(android-platform-art android-platform-tools)
BINARIES=(
  android-libart android-libnative{bridge,loader} 7zip libtinyxml2-11 libtinyxml2-dev
  android-lib{backtrace,base,boringssl,cutils,log,nativehelper,ziparchive}{,-dev}
  liblz4-1 liblz4-dev zlib1g{,-dev} libxxhash0
  libc6{,-dev} linux-libc-dev libgcc-s1 libgcc-14-dev libstdc++6 libstdc++-14-dev libatomic1
)

android10() { COMPILER=0 "$(dirname "$SELF")/build-art.sh" "$BASE" | sed 's/^/  /'; }

install_libraries() {
  ln -sfn usr/lib "$ROOT/lib" # trixie's packages assume a merged /usr
  ln -sfn usr/lib64 "$ROOT/lib64"
  rm -rf "${OUT:?}"/{lib,tools}
  mkdir -p "$OUT"/{lib,libexec}
  cp -a "$ROOT/usr/lib/$TRIPLE"/android/* "$ROOT/usr/lib/7zip/7z.so" "$OUT/lib"
  use_android_names libsigchain.so
  rm "$OUT"/lib/libart.*
  # libcore's native half, and the libraries only it uses, stay Android 10's.
  rm "$OUT"/lib/libnativehelper.*
  cp -a "$BASE"/lib/lib{javacore,openjdk,androidio,nativehelper,expat,icu*}.so* "$OUT/lib"
  cp -a "$BASE/tools" "$OUT"
}

unpack_sources() {
  unpack_art
  ln -s "$BASE/work/src/libcore" "$SRC/libcore"
  # With libstdc++ an empty std::array has size 1 and null data, which crashes argumentless calls.
  sed -i 's/vregs.data(), sizeof(vregs)/vregs.data(), vregs.size() * sizeof(uint32_t)/' \
    "$SRC/art/runtime/art_method-inl.h"
  # Headers that libart needs and no binary package has.
  tar -xf "$WORK"/dl/android-platform-tools_*.orig.tar.* -C "$SRC" \
    ./external/{cpu_features/include,lzma/C} ./system/unwinding/libunwindstack/include
}

native() {
  make -s -j"$(nproc)" -f "$FILES14/native.mk" ARCH="$ARCH" TRIPLE=$TRIPLE SRC="$SRC" ROOT="$ROOT" \
    OBJ="$WORK/obj" OUT="$OUT" FILES="$FILES" BASE="$BASE" "$1"
}
libart() { native libart; }
native_runtime() { native runtime; }
native_compiler() { native compiler; }

class_library() {
  rm -rf "$WORK/core" "$OUT/framework"
  mkdir -p "$OUT/framework"
  cp -r "$BASE/work/java/core" "$WORK/core"
  python3 "$FILES14/required.py" "$SRC/art" > "$WORK/required.txt"
  java -cp "$OUT/tools/asm-all.jar" "$FILES14/Adapt.java" "$WORK/core" \
    "$FILES14/delta.txt" "$WORK/required.txt"
  "$OUT/bin/dex" --core-library "$OUT/framework/core.jar" "$WORK/core"
  cp "$BASE/framework/icu4j.jar" "$OUT/framework"
}

start_over_if_changed "$SELF" "$(dirname "$SELF")/build-art.sh" "$FILES" "$FILES14"
step android10
step download
step unpack_sysroot
step install_libraries
step unpack_sources
step install_wrappers
step libart
step native_runtime
step class_library
if [[ $COMPILER == 1 ]]; then
  step native_compiler
  step boot_image
fi
echo "[${SECONDS}s] ready: $OUT/bin/dalvikvm"
