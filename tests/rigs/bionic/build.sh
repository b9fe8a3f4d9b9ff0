#!/bin/bash
# build.sh CACHE: takes real bionic and Android's Java tools out of Debian 11's packages, into
# CACHE/bionic, unless they are there.
set -euo pipefail
[[ $# -eq 1 ]] || { echo "usage: $0 CACHE" >&2; exit 2; }
private_apt=$(dirname "$(realpath "$0")")/../private_apt.sh
# shellcheck source=../private_apt.sh
source "$private_apt"
mkdir -p "$1"
cache=$(realpath "$1")
out=$cache/bionic work=$cache/bionic/work

exec 9> "$cache/bionic.lock" # checkouts share the cache
flock 9
version=$(cat "$0" "$private_apt" | sha256sum)
[[ -e $out/version && $(< "$out/version") == "$version" ]] && exit 0

rm -rf "$out"
mkdir -p "$work"
cd "$work"
apt=(private_apt "$work" "$(dpkg --print-architecture)" bullseye)
"${apt[@]}" update
"${apt[@]}" download libandroid-23-java dalvik-exchange
"${apt[@]}" source --download-only --tar-only android-platform-system-core > /dev/null

unpack_debs . "$work/debs"
cp -L debs/usr/lib/android-sdk/platforms/android-23/android.jar debs/usr/share/java/com.android.dx.jar "$out"

# The unwinder's test data holds whole libraries, taken from devices.
data=libunwindstack/tests/files/offline
tar xf android-platform-system-core_*.orig.tar.xz "$data/shared_lib_in_apk_arm64" "$data/offset_arm"
install -D -t "$out/arm64-v8a" "$data"/shared_lib_in_apk_arm64/{linker64,libc.so}
install -D -t "$out/armeabi-v7a" "$data/offset_arm/libc.so"

cd "$out"
rm -rf "$work"
echo "$version" > version
