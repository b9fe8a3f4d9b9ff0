# shellcheck shell=bash
# Fetches Debian packages of any release or architecture, and leaves the host's apt state alone.

# private_apt FOLDER ARCHITECTURE SUITE ARGUMENTS...: apt-get, with its state in FOLDER. MIRROR
# names a Debian mirror other than the host's.
private_apt() {
  local state=$1 architecture=$2 suite=$3 mirror
  shift 3
  # shellcheck disable=SC2016 # apt expands it
  mirror=${MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" 'Component: main' | sed -n 1p)}
  mkdir -p "$state"/{lists/partial,cache/archives/partial}
  printf '%s %s %s main\n' deb "$mirror" "$suite" deb-src "$mirror" "$suite" > "$state/sources.list"
  apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$state/cache" \
    -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=/dev/null \
    -o Dir::State::lists="$state/lists" -o Dir::State::status=/dev/null \
    -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" "$@"
}

# unpack_debs FOLDER ROOT: unpacks FOLDER's packages into ROOT, with their links kept inside it.
unpack_debs() {
  local deb link
  rm -rf "$2"
  mkdir -p "$2"
  for deb in "$1"/*.deb; do dpkg-deb -x "$deb" "$2"; done
  find "$2" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$2$(readlink "$link")" "$link"
  done
}
