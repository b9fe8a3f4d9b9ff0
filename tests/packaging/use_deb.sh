#!/bin/bash
# What fresh_root.sh runs in its root: installs headroom.deb, uses it as a plain user, and purges it.
set -euo pipefail
[[ $0 == /check/use_deb.sh ]] || { echo "$0: run it through fresh_root.sh" >&2; exit 2; }
export DEBIAN_FRONTEND=noninteractive

add() { apt-get -qq install -y --no-install-recommends "$@" > /dev/null; }

# expect STATUS PATTERN COMMAND: as the user, COMMAND must end with STATUS and print PATTERN.
expect() {
  local output status=0
  output=$(timeout 60 su - user -c "$3" 2>&1 < /dev/null) || status=$?
  if [[ $status -ne $1 || ! $output =~ $2 ]]; then
    printf 'FAILED: %s\nIt should end with %d and print /%s/, but ended with %d:\n%s\n' \
      "$3" "$1" "$2" "$status" "$output"
    exit 1
  fi
  printf 'ok: %s\n    %s\n' "$3" "${BASH_REMATCH[0]}"
}

check_main_job() {
  local limits='ulimit -v 1000000 -s 8192'
  expect 1 "can't start new thread" "$limits; python3 /check/pool.py 2>&1 | tee crash.log; exit \$PIPESTATUS"
  expect 0 "200 threads in $1 bits" "$limits; headroom run --profile pool$1.profile -- python3 /check/pool.py"
}

cat > /check/pool.py << 'END'
import sys, threading

done = threading.Event()
threads = [threading.Thread(target=done.wait) for _ in range(200)]
try:
    for thread in threads:
        thread.start()
finally:
    done.set()
print(len(threads), "threads in", sys.maxsize.bit_length() + 1, "bits")
END
useradd --create-home --shell /bin/bash user
apt-get -qq update

# Nothing else is installed yet, so these show that the package's Depends are enough.
add /check/headroom.deb
[[ -z $(dpkg --verify headroom) ]]
expect 0 'libheadroom-preload.so' 'headroom run -- cat /proc/self/maps'
expect 0 '[0-9,]+ more threads' 'ulimit -v 1000000; headroom doctor'
expect 0 'bash +1 ' 'headroom threads $$; exit'
expect 0 'bash +1 ' 'headroom top -n 1 $$; exit'
expect 0 'bash +1 ' '(sleep 2; echo q) | TERM=xterm script -qec "headroom top $$" /dev/null | sed "s/\x1b[^a-zA-Z]*./ /g"'
expect 0 'app.Main|[Ii]dentical' 'cp /check/app.dex plugin.dex; headroom dexcheck /check/app.dex plugin.dex'

add man-db python3
check_main_job 64
expect 0 "can't start new thread" 'headroom explain crash.log'
expect 0 '--rule' 'headroom advise pool64.profile'
expect 0 '--min-stack' 'man headroom'

dpkg --add-architecture i386
apt-get -qq update
add python3:i386
check_main_job 32

apt-get -qq purge -y headroom > /dev/null
left=$(find /etc /usr /var/lib -xdev -iname '*headroom*')
[[ -z $left ]] || { printf 'FAILED: the purge left\n%s\n' "$left"; exit 1; }
echo "ok: apt-get purge headroom"
