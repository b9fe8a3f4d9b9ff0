hr_unit_test(test_wait_graph SOURCES inspect/wait_graph.c)
hr_unit_test(test_pieces SOURCES inspect/json_writer.c inspect/sort.c inspect/trend.c LIBRARIES jansson)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/inspect/*.c)
hr_unit_test(test_snapshot SOURCES ${sources} os/lock.c os/pages.c os/sys.c LIBRARIES jansson)

hr_program(waiters)
hr_program(waiters_static BITS 64 SOURCES waiters.c OPTIONS -static)
hr_program(filler)

# hr_musl_program(NAME SOURCE [OPTION...])
function(hr_inspect_musl_program name source)
  set(output ${PROJECT_BINARY_DIR}/programs/${name})
  add_custom_command(OUTPUT ${output} DEPENDS ${source} subject.h
    COMMAND musl-gcc -O2 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/tests ${ARGN} -o ${output}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  add_custom_target(${name} ALL DEPENDS ${output})
endfunction()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
hr_inspect_musl_program(waiters_musl waiters.c)
hr_inspect_musl_program(waiters_musl_static waiters.c -static)
hr_inspect_musl_program(filler_musl filler.c)

foreach(bits 32 64)
  add_library(crowd${bits} MODULE crowd.c)
  target_link_libraries(crowd${bits} PRIVATE hr_base)
  target_compile_options(crowd${bits} PRIVATE -m${bits})
  target_link_options(crowd${bits} PRIVATE -m${bits})
  set_target_properties(crowd${bits} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()

hr_python_test(test_deadlocks)
hr_python_test(test_doctor STORM)
hr_python_test(test_threads)
hr_python_test(test_top)

hr_program(governed_app BITS 64 LIBRARIES headroom_native)
hr_program(governed_app BITS 32 LIBRARIES headroom_i686)
hr_python_test(test_governed STORM)
hr_python_test(test_app_report STORM)
set_tests_properties(test_app_report PROPERTIES FIXTURES_REQUIRED android)
