# The library for the other programs that this machine can run: 32-bit ones, and musl's.

if(has__x86_64__)
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_FLAGS -m32)
  check_c_source_compiles("#include <errno.h>\nint main(void) { return errno; }" HEADROOM_HAS_M32)
  unset(CMAKE_REQUIRED_FLAGS)
  if(HEADROOM_HAS_M32)
    hr_add_library(i686 -m32)
  else()
    unset(HEADROOM_HAS_M32 CACHE)
    message(WARNING "The compiler has no -m32 (gcc-multilib), so 32-bit programs are left out.")
  endif()
endif()

find_program(MUSL_GCC musl-gcc)
if(MUSL_GCC AND has__GLIBC__)
  include(ExternalProject)
  ExternalProject_Add(headroom_musl
    SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${PROJECT_BINARY_DIR}/musl PREFIX musl
    CMAKE_ARGS -DCMAKE_C_COMPILER=${MUSL_GCC} -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
      -DHEADROOM_CLI=OFF -DHEADROOM_COMPANIONS=OFF -DHEADROOM_LIBRARY_DIR=${HEADROOM_LIBRARY_DIR}
    INSTALL_COMMAND "" BUILD_ALWAYS ON LOG_CONFIGURE ON LOG_OUTPUT_ON_FAILURE ON)
else()
  message(STATUS "There is no musl-gcc (musl-tools), so musl programs are left out.")
endif()
