# The preloaded library's own objects, with failing.c in the place of os/sys.c.
set(through_libc sigaction stat64 fstat64 lstat64 getrlimit getrlimit64 getrusage sysinfo)
list(TRANSFORM through_libc PREPEND LINKER:--wrap=)
set(variant64 native)
set(variant32 i686)
foreach(bits 64 32)
  add_library(failing${bits} MODULE failing.c $<TARGET_OBJECTS:headroom_preload_${variant${bits}}>)
  target_link_libraries(failing${bits} PRIVATE hr_core_${variant${bits}})
  target_link_options(failing${bits} PRIVATE ${through_libc})
  set_target_properties(failing${bits} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()
hr_program(bystander)
hr_python_test(test_faults)

add_executable(test_races test_races.c budget.c ${hr_core_sources}
  ${hr_src}/hook/wrap_threads.c ${hr_src}/hook/wrap_memory.c ${hr_src}/hook/got/nesting.c)
target_include_directories(test_races PRIVATE ${PROJECT_SOURCE_DIR}/tests)
# The governor stays passive if it finds __tsan_init, so it is made to look for another name.
target_compile_definitions(test_races PRIVATE __tsan_init=hr_no_such_sanitizer)
# gcc warns that TSan ignores fences. Ours are for a child of fork, and order nothing between threads.
target_compile_options(test_races PRIVATE -fsanitize=thread -O1 $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_options(test_races PRIVATE -fsanitize=thread
  LINKER:--wrap=hr_syscall6,--wrap=hr_space_bounds,--wrap=hr_space_measure)
target_link_libraries(test_races PRIVATE hr_base)
add_test(NAME test_races COMMAND test_races 3)
set_tests_properties(test_races PROPERTIES
  ENVIRONMENT XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}/state TIMEOUT 120)
