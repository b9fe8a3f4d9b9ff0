# libFuzzer targets. They need clang, whatever compiles the rest, so each is a custom command.
include_guard(GLOBAL)
find_program(FUZZ_CC clang REQUIRED)

# hr_fuzz_test(NAME [SOURCES under src/...] [PACKAGES for pkg-config...] [SEEDS folder...]
#              [RUNS n] [OPTIONS for libFuzzer...])
# Builds NAME.c under ASan and UBSan as build/fuzz/NAME, and adds the test NAME: RUNS inputs (20000)
# from a fixed seed, starting from the files in SEEDS. A long run is, for example,
#   build/fuzz/NAME -max_total_time=600 SCRATCH_FOLDER SEEDS
function(hr_fuzz_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS" "SOURCES;PACKAGES;SEEDS;OPTIONS")
  if(NOT arg_RUNS)
    set(arg_RUNS 20000)
  endif()
  if(arg_PACKAGES)
    pkg_check_modules(${name} REQUIRED QUIET ${arg_PACKAGES})
  endif()
  set(folder ${PROJECT_BINARY_DIR}/fuzz)
  file(MAKE_DIRECTORY ${folder})
  set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

  # Targets that name the same source share its object.
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/src/)
  set(objects "")
  set(owners "")
  foreach(source IN LISTS arg_SOURCES ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE stem)
    string(MAKE_C_IDENTIFIER fuzzed_${stem} stem)
    set(object ${folder}/${stem}.o)
    if(NOT TARGET ${stem})
      add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
        COMMAND ${FUZZ_CC} -std=c11 -D_GNU_SOURCE -g -O1 -Wall -Wextra -Werror ${sanitize}
          -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/tests ${${name}_CFLAGS}
          -MD -MF ${object}.d -c ${source} -o ${object})
      add_custom_target(${stem} DEPENDS ${object})
    endif()
    list(APPEND objects ${object})
    list(APPEND owners ${stem})
  endforeach()
  add_custom_command(OUTPUT ${folder}/${name} DEPENDS ${objects} ${owners}
    COMMAND ${FUZZ_CC} ${sanitize} ${objects} ${${name}_LDFLAGS} -o ${folder}/${name})
  add_custom_target(${name} ALL DEPENDS ${folder}/${name})

  # libFuzzer writes to its first folder, so that one is made afresh and the seeds stay as they are.
  add_test(NAME ${name} WORKING_DIRECTORY ${folder}
    COMMAND sh -c "rm -rf ${name}.corpus && mkdir ${name}.corpus && exec \"$@\"" sh
      ./${name} -seed=1 -runs=${arg_RUNS} -timeout=20 -verbosity=0 ${arg_OPTIONS}
      ${name}.corpus ${arg_SEEDS})

  # Never built: it puts NAME.c in compile_commands.json, for clang-tidy.
  add_library(${name}_flags OBJECT EXCLUDE_FROM_ALL ${name}.c)
  target_include_directories(${name}_flags PRIVATE ${PROJECT_SOURCE_DIR}/tests ${${name}_INCLUDE_DIRS})
  target_link_libraries(${name}_flags PRIVATE hr_base)
endfunction()
