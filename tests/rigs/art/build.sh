#!/bin/bash
# build.sh CACHE: builds 32-bit ART 10 and 14 as CACHE/art10 and CACHE/art14, unless they are current.
set -euo pipefail
[[ $# -eq 1 ]] || { echo "usage: $0 CACHE" >&2; exit 2; }
here=$(dirname "$(realpath "$0")")
mkdir -p "$1"
cache=$(realpath "$1")

exec 9> "$cache/art.lock" # checkouts share the cache
flock 9
"$here/build-art.sh" "$cache/art10"
BASE=$cache/art10 "$here/build-art14.sh" "$cache/art14"
