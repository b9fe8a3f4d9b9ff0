#!/bin/bash
# build.sh CACHE: takes real bionic and Android's Java tools out of Debian 11's packages, into
# CACHE/bionic, unless they are there.
set -euo pipefail
[[ $# -eq 1 ]] || { echo "usage: $0 CACHE" >&2; exit 2; }
mkdir -p "$1"
cache=$(realpath "$1")
out=$cache/bionic work=$cache/bionic/work

exec 9> "$cache/bionic.lock" # checkouts share the cache
flock 9
version=$(sha256sum < "$0")
[[ -e $out/version && $(< "$out/version") == "$version" ]] && exit 0

# apt-get with a private state, so the host's own is left alone.
private_apt() {
  apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$work/cache" \
    -o Dir::Etc::sourcelist="$work/sources.list" -o Dir::Etc::sourceparts=/dev/null \
    -o Dir::State::lists="$work/lists" -o Dir::State::status=/dev/null "$@"
}

# shellcheck disable=SC2016 # apt expands it
mirror=${MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
  "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" 'Component: main' | sed -n 1p)}
rm -rf "$out"
mkdir -p "$work"/{lists/partial,cache}
cd "$work"
printf '%s %s bullseye main\n' deb "$mirror" deb-src "$mirror" > sources.list
private_apt update
private_apt download libandroid-23-java dalvik-exchange
private_apt source --download-only --tar-only android-platform-system-core > /dev/null

for deb in *.deb; do dpkg-deb -x "$deb" debs; done
cp -L debs/usr/lib/android-sdk/platforms/android-23/android.jar debs/usr/share/java/com.android.dx.jar "$out"

# The unwinder's test data holds whole libraries, taken from devices.
data=libunwindstack/tests/files/offline
tar xf android-platform-system-core_*.orig.tar.xz "$data/shared_lib_in_apk_arm64" "$data/offset_arm"
install -D -t "$out/arm64-v8a" "$data"/shared_lib_in_apk_arm64/{linker64,libc.so}
install -D -t "$out/armeabi-v7a" "$data/offset_arm/libc.so"

cd "$out"
rm -rf "$work"
echo "$version" > version
