find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

# The tests are cross-built for 32-bit ARM too (packaging/arm.py), where the native library is the
# 32-bit one, and only the targets that are asked for are built.
if(CMAKE_CROSSCOMPILING)
  foreach(library hr_core hr_installer headroom headroom_preload)
    add_library(${library}_i686 ALIAS ${library}_native)
  endforeach()
endif()

add_custom_target(unit_tests)

# hr_unit_test(NAME [SOURCES under src/...] [LIBRARIES ...]): the cmocka program NAME.c, under ASan
# and UBSan. A cross build has no runtime for either, so there UBSan alone runs, and traps.
function(hr_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/src/)
  if(CMAKE_CROSSCOMPILING)
    set(sanitize -fsanitize=undefined -fsanitize-trap=undefined)
  else()
    set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
  endif()
  add_executable(${name} ${name}.c ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name} PRIVATE ${sanitize} -O1)
  target_link_options(${name} PRIVATE ${sanitize})
  target_link_libraries(${name} PRIVATE hr_base PkgConfig::CMOCKA ${arg_LIBRARIES})
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# hr_program(NAME [BITS 32 64] [SOURCES ...] [LIBRARIES ...] [OPTIONS ...]): a program for tests to
# run, from NAME.c, as build/programs/NAME32 and NAME64.
function(hr_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "BITS;SOURCES;LIBRARIES;OPTIONS")
  if(NOT arg_BITS)
    set(arg_BITS 64 32)
  endif()
  if(NOT arg_SOURCES)
    set(arg_SOURCES ${name}.c)
  endif()
  foreach(bits IN LISTS arg_BITS)
    add_executable(${name}${bits} ${arg_SOURCES})
    target_include_directories(${name}${bits} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_options(${name}${bits} PRIVATE -m${bits} -pthread ${arg_OPTIONS})
    # Optimising, clang drops the allocations and the frames' arrays that these are there to make.
    target_compile_options(${name}${bits} PRIVATE $<$<C_COMPILER_ID:Clang>:-O0>)
    target_link_options(${name}${bits} PRIVATE -m${bits} -pthread ${arg_OPTIONS})
    target_link_libraries(${name}${bits} PRIVATE hr_base ${arg_LIBRARIES})
    set_target_properties(${name}${bits} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
  endforeach()
endfunction()

# hr_python_test(NAME [STORM]): the unittest file NAME.py, which uses support/harness.py. STORM
# keeps it from running beside another test that starts thousands of threads.
function(hr_python_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STORM" "" "")
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;BUILD_DIR=${PROJECT_BINARY_DIR}")
  if(arg_STORM)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK storm)
  endif()
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt ../bench/CMakeLists.txt)
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${folder} ${name})
endforeach()
