hr_program(pthreads)
hr_program(pthreads_big_tls SOURCES pthreads.c OPTIONS -DBIG_TLS)
hr_program(pthreads_time64_ BITS 32 SOURCES pthreads.c OPTIONS -D_TIME_BITS=64 -D_FILE_OFFSET_BITS=64)
hr_program(elastic)
hr_program(canaries)
hr_program(sized)
hr_program(calm_static BITS 64 SOURCES ../../bench/calm.c OPTIONS -static)
hr_program(calm_asan BITS 64 SOURCES ../../bench/calm.c OPTIONS -fsanitize=address)

foreach(bits 32 64)
  add_library(executable_stack${bits} MODULE executable_stack.c)
  target_compile_options(executable_stack${bits} PRIVATE -m${bits})
  target_link_options(executable_stack${bits} PRIVATE -m${bits} LINKER:-z,execstack)
  set_target_properties(executable_stack${bits} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()

if(MUSL_GCC)
  set(program ${PROJECT_BINARY_DIR}/programs/pthreads_musl64)
  add_custom_command(OUTPUT ${program} DEPENDS pthreads.c cases.h ../support/crowd.h
    COMMAND ${MUSL_GCC} -O2 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/tests -I${PROJECT_SOURCE_DIR}/include
      -o ${program} ${CMAKE_CURRENT_SOURCE_DIR}/pthreads.c)
  add_custom_target(pthreads_musl ALL DEPENDS ${program})
endif()

hr_python_test(test_pthreads)
hr_python_test(test_elastic STORM)
hr_python_test(test_run STORM)
hr_python_test(test_art STORM)
hr_python_test(test_programs)
