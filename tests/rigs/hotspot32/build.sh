#!/bin/bash
# build.sh CACHE: unpacks Debian's 32-bit HotSpot as CACHE/hotspot32/bin/java, unless it is there.
set -euo pipefail
[[ $# -eq 1 ]] || { echo "usage: $0 CACHE" >&2; exit 2; }
# shellcheck source=../private_apt.sh
source "$(dirname "$(realpath "$0")")/../private_apt.sh"
out=$(realpath -m "$1/hotspot32")
mkdir -p "$out/work"

exec 9> "$out/lock" # checkouts share the cache
flock 9
[[ -e $out/bin/java ]] && exit 0

cd "$out/work"
private_apt "$PWD" i386 bookworm update
private_apt "$PWD" i386 bookworm download openjdk-17-jre-headless
unpack_debs . "$out/root"
ln -sfn root/usr/lib/jvm/java-17-openjdk-i386/bin "$out/bin"
rm -rf "$out/work"
