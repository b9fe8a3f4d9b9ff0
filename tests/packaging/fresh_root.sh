#!/bin/bash
# fresh_root.sh deb|clone: checks Headroom in a new Debian 12 root that has only git and make added.
#
#   deb     installs the package that `make deb` built, and uses it as a plain user
#   clone   clones the last commit, and runs `make demo` and `make test`
#
# The root is made under TMPDIR, and removed at the end. MIRROR replaces debootstrap's mirror.
set -euo pipefail
[[ $# -eq 1 && $1 =~ ^(deb|clone)$ ]] || { echo "usage: $0 deb|clone" >&2; exit 2; }
[[ $EUID -eq 0 ]] || { echo "$0: only root can make and enter a root" >&2; exit 2; }
cd "$(dirname "$(realpath "$0")")/../.."
umask 022

root=$(realpath "$(mktemp -d "${TMPDIR:-/var/tmp}/headroom-root.XXXXXX")")
storm_lock=/tmp/headroom-storm.lock

remove_root() {
  if grep -qF "$root" /proc/self/mounts; then
    echo "$root is left in place, since something is mounted in it" >&2
  else
    rm -rf --one-file-system "$root"
  fi
}
trap remove_root EXIT

# Runs a command in the root. Its mounts are its own, and end with it.
inside() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount --propagation private bash -ec '
    root=$1 lock=$2
    shift 2
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    for shared in /dev /sys "$lock"; do mount --rbind "$shared" "$root$shared"; done
    exec chroot "$root" "$@"' bash "$root" "$storm_lock" \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin ${http_proxy:+"http_proxy=$http_proxy"} "$@"
}

check_deb() {
  local version
  version=$(build/bin/headroom --version | cut -d ' ' -f 2)
  mkdir "$root/check"
  cp build/dist/headroom_"$version"_*.deb "$root/check/headroom.deb"
  TMPDIR=$root/tmp lintian --allow-root --fail-on error,warning "$root/check/headroom.deb"
  cp tests/packaging/use_deb.sh "$root/check"
  PYTHONPATH=tests/dex python3 -B -c 'import sys, dexwriter as d
sys.stdout.buffer.write(d.dex(d.Class("app.Main")))' > "$root/check/app.dex"
  inside /check/use_deb.sh
}

check_clone() {
  git bundle create -q "$root/headroom.bundle" HEAD
  inside bash -exc 'git clone -q /headroom.bundle /root/headroom
    cd /root/headroom
    make demo
    REQUIRE_RIGS=1 make test'
}

chmod 755 "$root"
echo "Making a Debian 12 root in $root"
unshare --mount --propagation private \
  debootstrap --variant=minbase --include=git,make bookworm "$root" ${MIRROR:+"$MIRROR"} > /dev/null
cp /etc/hosts "$root/etc"
[[ -e $storm_lock ]] || touch "$storm_lock"
touch "$root$storm_lock"
"check_$1"
echo "The $1 check passed in $SECONDS s."
