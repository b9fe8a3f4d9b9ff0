# A toolchain file that builds for Android with Debian's clang and tests/rigs/bionic, in place of
# the NDK's. Like that one, it takes ANDROID_ABI and sets ANDROID.

set(target_armeabi-v7a armv7a-linux-androideabi21)
set(target_arm64-v8a aarch64-linux-android21)
set(target_x86 i686-linux-android21)
set(target_x86_64 x86_64-linux-android21)
if(NOT DEFINED target_${ANDROID_ABI})
  message(FATAL_ERROR "ANDROID_ABI must be armeabi-v7a, arm64-v8a, x86 or x86_64")
endif()

set(ANDROID TRUE)
set(CMAKE_SYSTEM_NAME Linux) # for "Android", CMake would look for an NDK
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET ${target_${ANDROID_ABI}})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANDROID_ABI CMAKE_SYSROOT)

set(CMAKE_C_FLAGS_INIT "-fPIC -funwind-tables -fstack-protector-strong")
if(ANDROID_ABI STREQUAL armeabi-v7a)
  string(APPEND CMAKE_C_FLAGS_INIT " -mthumb")
elseif(ANDROID_ABI STREQUAL arm64-v8a)
  string(APPEND CMAKE_C_FLAGS_INIT " -mno-outline-atomics") # their helpers are the NDK's
elseif(ANDROID_ABI STREQUAL x86)
  string(APPEND CMAKE_C_FLAGS_INIT " -mstackrealign") # before Android 7, threads start misaligned
endif()
set(link "-fuse-ld=lld --rtlib=libgcc --unwindlib=none")
string(APPEND link " -Wl,--build-id,--no-undefined,--exclude-libs,libgcc.a,--hash-style=both")
if(ANDROID_ABI STREQUAL x86)
  string(APPEND link ",-u,_GLOBAL_OFFSET_TABLE_") # lld 14 looks for its users before LTO makes them
endif()
set(CMAKE_EXE_LINKER_FLAGS_INIT ${link})
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${link})
set(CMAKE_MODULE_LINKER_FLAGS_INIT ${link})

if(NOT CMAKE_SYSROOT)
  set(CMAKE_SYSROOT ${CMAKE_BINARY_DIR}/sysroot)
  set(rig ${CMAKE_CURRENT_LIST_DIR}/../tests/rigs/bionic)
  execute_process(COMMAND ${rig}/sysroot.sh ${CMAKE_C_COMPILER_TARGET} ${CMAKE_SYSROOT}
    COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB_RECURSE rig_files ${rig}/include/* ${rig}/sysroot.sh ${rig}/src/start.c)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rig_files})
endif()
