# A toolchain file for 32-bit ARM Linux: clang, with Debian's libc6-dev-armhf-cross and
# libgcc-12-dev-armhf-cross. Debian's cross gcc cannot be installed beside gcc-multilib.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_FLAGS_INIT "--target=arm-linux-gnueabihf -march=armv7-a")
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -fuse-ld=lld)
