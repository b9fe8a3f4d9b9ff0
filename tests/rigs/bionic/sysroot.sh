#!/bin/bash
# sysroot.sh TARGET OUT: writes a sysroot with which Debian's clang builds for Android 5 and later.
# TARGET is clang's, such as armv7a-linux-androideabi21.
set -euo pipefail
[[ $# -eq 2 ]] || { echo "usage: $0 TARGET OUT" >&2; exit 2; }
here=$(dirname "$(realpath "$0")")
target=$1 out=$2

# x86's kernel headers serve both word sizes. 64-bit code needs nothing from libgcc.
case $target in
  armv7a-*) kernel=arm-linux-gnueabihf libgcc=arm-linux-gnueabi ;;
  aarch64-*) kernel=aarch64-linux-gnu libgcc= ;;
  i686-*) kernel=i686-linux-gnu libgcc=i686-linux-gnu ;;
  x86_64-*) kernel=i686-linux-gnu libgcc= ;;
  *) echo "$0: unknown target $target" >&2; exit 2 ;;
esac
include=$out/usr/include lib=$out/usr/lib
cc() { clang --target="$target" --sysroot="$out" -fPIC -O1 "$@"; }

headers() {
  local jdk
  jdk=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
  cp -rs "$here/include/." "$include"
  ln -s "/usr/$kernel/include"/{linux,asm,asm-generic} "$jdk"/include/{jni.h,linux/jni_md.h} "$include"
  cc -E -dM -include asm/unistd.h -xc /dev/null |
    sed -n 's/^#define __NR_\([a-z0-9_]*\) .*/#define SYS_\1 __NR_\1/p' > "$include/bits/syscall_names.h"
  touch -r "$0" "$include/bits/syscall_names.h" # no news to the build
}

# Prints an empty definition of each function and variable that the headers declare.
definitions() {
  find "$here/include" -name '*.h' -printf '#include <%P>\n' |
    cc -fno-builtin -fsyntax-only -Xclang -ast-dump -xc - |
    sed -nE -e "s/^.-FunctionDecl [^']* (\w+) '.*/void \1(void) {}/p" \
      -e "s/^.-VarDecl [^']* (\w+) '.*/char \1;/p" | sort -u
  # What the compiler and the start files call.
  printf 'void %s(void) {}\n' __libc_init __stack_chk_fail __aeabi_mem{cpy,move,set,clr}{,4,8}
  echo 'char __stack_chk_guard;'
}

# Links the definitions on standard input into a stand-in for library $1, for linking alone.
stub() {
  cc -w -fno-builtin -nostdlib -shared -fuse-ld=lld -xc - -Wl,-soname,"$1" -o "$lib/$1"
}

libraries() {
  local all in_libdl=' (dl|android_dlopen)'
  all=$(definitions)
  grep -E "$in_libdl" <<< "$all" | stub libdl.so
  grep -vE "$in_libdl" <<< "$all" | stub libc.so
  cc -c "$here/src/start.c" -o "$lib/crtbegin_so.o"
  cc -c "$here/src/start.c" -o "$lib/crtbegin_dynamic.o" -DPROGRAM
  touch "$lib"/{crtend_so.o,crtend_android.o} # lld reads an empty file as an empty script
  if [[ -n $libgcc ]]; then
    ln -s "/usr/lib/gcc-cross/$libgcc/12/libgcc.a" "$lib"
  else
    touch "$lib/libgcc.a"
  fi
}

rm -rf "${out:?}/usr"
mkdir -p "$include/bits" "$lib"
headers
libraries
