# shellcheck shell=bash
# Shared by build-art.sh and build-art14.sh, which set SUITE, SOURCES and BINARIES.

[[ $# -eq 1 ]] || { echo "usage: [ARCH=i386|amd64] [COMPILER=1|0] $0 OUTDIR" >&2; exit 2; }
ARCH=${ARCH:-i386}
COMPILER=${COMPILER:-1}
# shellcheck disable=SC2034 # the scripts that source this file use TRIPLE
case $ARCH in
  i386) TRIPLE=i386-linux-gnu TARGET=i686-linux-gnu ISA=x86 ;;
  amd64) TRIPLE=x86_64-linux-gnu TARGET=x86_64-linux-gnu ISA=x86_64 ;;
  *) echo "ARCH must be i386 or amd64" >&2; exit 2 ;;
esac

SELF=$(realpath "$0")
FILES=$(dirname "$SELF")/files
OUT=$(realpath -m "$1")
ROOT=$OUT/sysroot # the unpacked .debs
WORK=$OUT/work    # only needed for rebuilding
SRC=$WORK/src

PRIVATE_APT=$(dirname "$SELF")/../private_apt.sh
# shellcheck source=../../private_apt.sh
source "$PRIVATE_APT"

# Runs function $1 unless it has already succeeded.
step() {
  [[ -e $WORK/done/$1 ]] && return
  echo "[${SECONDS}s] $1"
  "$1"
  touch "$WORK/done/$1"
}

download() {
  local apt=(private_apt "$WORK/apt" "$ARCH" "$SUITE")
  mkdir -p "$WORK/dl"
  "${apt[@]}" update
  (cd "$WORK/dl" && "${apt[@]}" download "${BINARIES[@]}" &&
    "${apt[@]}" source --download-only "${SOURCES[@]}" > /dev/null)
}

unpack_sysroot() { unpack_debs "$WORK/dl" "$ROOT"; }

# apt has checked the files' hashes against the signed index, hence --no-check.
unpack_art() {
  rm -rf "$SRC" "$WORK/obj"
  mkdir -p "$SRC"
  dpkg-source -q --no-check --no-copy -x "$WORK"/dl/android-platform-art_*.dsc "$SRC/art"
  # Two type slips that libc++ forgives and libstdc++ does not.
  sed -i 's/^static ArenaVector<LiveInterval/static ScopedArenaVector<LiveInterval/' \
    "$SRC/art/compiler/optimizing/register_allocator_linear_scan.cc"
  sed -i 's/operator-(const Iterator& rhs) {/operator-(const Iterator\& rhs) const {/' \
    "$SRC/art/dexlayout/dex_ir.h"
}

# As on Android, /proc/self/maps should say libart.so rather than Debian's libart.so.0.
use_android_names() {
  local lib
  for lib; do
    mv -f "$OUT/lib/$lib.0" "$OUT/lib/$lib"
    ln -s "$lib" "$OUT/lib/$lib.0"
  done
}

install_wrappers() {
  local tool
  mkdir -p "$OUT"/{bin,data}
  for tool in dalvikvm dex cc; do
    sed -e "s/@TARGET@/$TARGET/" -e "s/@ISA@/$ISA/" "$FILES/$tool.in" > "$OUT/bin/$tool"
    chmod +x "$OUT/bin/$tool"
  done
}

# Compiles the class library ahead of time, as on a device.  The image records absolute paths.
boot_image() {
  local dir=$OUT/framework
  mkdir -p "$dir/$ISA"
  ANDROID_ROOT=$OUT ANDROID_RUNTIME_ROOT=$OUT ANDROID_DATA=$OUT/data ANDROID_LOG_TAGS='*:e' \
    LD_LIBRARY_PATH=$OUT/lib "$OUT/libexec/dex2oat" --runtime-arg -Xms64m --runtime-arg -Xmx256m \
    --dex-file="$dir/core.jar" --dex-file="$dir/icu4j.jar" \
    --image="$dir/$ISA/boot.art" --oat-file="$dir/$ISA/boot.oat" --base=0x60000000 \
    --instruction-set=$ISA --compiler-filter=speed --no-generate-mini-debug-info
}

# Forgets all finished steps if private_apt.sh or a given file has changed (KEEP=1: never).
start_over_if_changed() {
  local inputs
  inputs=$({ echo "$ARCH $OUT"; find "$PRIVATE_APT" "$@" -type f | sort | xargs -d '\n' cat; } | sha256sum)
  if [[ -e $WORK/inputs && $inputs != "$(< "$WORK/inputs")" && -z ${KEEP:-} ]]; then
    rm -rf "${OUT:?}"/{work,bin,lib,libexec,framework,tools,data}
  fi
  mkdir -p "$WORK/done"
  echo "$inputs" > "$WORK/inputs"
}
