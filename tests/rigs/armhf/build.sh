#!/bin/bash
# build.sh CACHE [machine]: unpacks Debian's packages for 32-bit ARM, unless they are there.
#
#   CACHE/armhf/sysroot   what the command and the tests link with
#   CACHE/armhf/machine   with `machine`, this instead: a kernel, and a root with Python to boot
set -euo pipefail
usage() { echo "usage: $0 CACHE [machine]" >&2; exit 2; }
[[ $# -eq 1 || $# -eq 2 ]] || usage
# shellcheck source=../private_apt.sh
source "$(dirname "$(realpath "$0")")/../private_apt.sh"

part=${2:-sysroot}
case $part in
  sysroot) packages=(libcmocka-dev libdeflate-dev libgcc-12-dev libjansson-dev libncurses-dev libzip-dev) ;;
  machine) packages=(bash busybox coreutils dash libc-bin python3 util-linux
    libcmocka0 libdeflate0 libjansson4 libncursesw6 libzip4) ;;
  *) usage ;;
esac

out=$(realpath -m "$1/armhf/$part")
mkdir -p "$(dirname "$out")"
exec 9> "$out.lock" # checkouts share the cache
flock 9
[[ -e $out.packages && $(< "$out.packages") == "${packages[*]}" ]] && exit 0

work=$(mktemp -d "$out.XXXXXX")
trap 'rm -rf "$work"' EXIT
apt=(private_apt "$work" armhf bookworm)
"${apt[@]}" update
"${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}" > /dev/null
cd "$work/cache/archives"
if [[ $part == machine ]]; then # the kernel alone, without the tools that it depends on
  "${apt[@]}" download linux-image-armmp
  "${apt[@]}" download "$(dpkg-deb -f linux-image-armmp_*.deb Depends | cut -d ' ' -f 1)"
fi
rm -f "$out.packages"
unpack_debs . "$out"
rm -rf "$out"/lib/modules "$out"/usr/lib/linux-image-* "$out"/usr/share/{doc,info,locale,man}
echo "${packages[*]}" > "$out.packages"
