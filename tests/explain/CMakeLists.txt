include(../support/fuzz.cmake)

set(maps inspect/address_space.c inspect/maps.c os/sys.c)
set(base base/memory.c base/text.c)
set(matching ${base} explain/log_line.c explain/messages.c explain/pattern.c)
hr_unit_test(test_address_space SOURCES ${maps})
hr_unit_test(test_matching SOURCES ${matching})

hr_program(exhaust)
hr_python_test(test_explain_formats)
hr_python_test(test_explain_inputs)
hr_python_test(test_explain_messages)
hr_python_test(test_explain_page)
hr_python_test(test_explain_real STORM)
hr_python_test(test_explain_samples)

set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
file(GLOB explain CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
  ${PROJECT_SOURCE_DIR}/src/explain/*.c ${PROJECT_SOURCE_DIR}/src/cli/explain/*.c)
list(APPEND explain ${base} ${maps} base/utf16.c inspect/family_name.c inspect/wait_graph.c
  cli/terminal.c)
hr_fuzz_test(fuzz_maps SOURCES ${maps} SEEDS ${seeds}/maps)
foreach(reader logs tombstone report)
  hr_fuzz_test(fuzz_${reader} SOURCES ${explain} PACKAGES jansson libzip SEEDS ${seeds}/${reader} RUNS 2000)
endforeach()
