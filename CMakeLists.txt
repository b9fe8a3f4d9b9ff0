cmake_minimum_required(VERSION 3.21)
project(headroom VERSION 0.1.0 LANGUAGES C)

option(HEADROOM_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(HEADROOM_COMPANIONS "Build the library for 32-bit and musl programs too" ${PROJECT_IS_TOP_LEVEL})
option(HEADROOM_TESTS "Build the tests and benchmarks" OFF)

include(cmake/Flags.cmake)

add_subdirectory(src)
if(ANDROID)
  add_subdirectory(android)
endif()
if(HEADROOM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
