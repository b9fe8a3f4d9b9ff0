include(../support/fuzz.cmake)

set(base base/memory.c base/text.c)
hr_unit_test(test_dex_parts
  SOURCES dex/bytecode.c dex/index.c dex/dex_file.c dex/dex_open.c dex/mapping.c
    ${base}
  LIBRARIES deflate)
foreach(name findings inputs output corpus art)
  hr_python_test(test_dex_${name})
endforeach()

set(seeds ${PROJECT_BINARY_DIR}/fuzz/dex_seeds)
add_custom_command(OUTPUT ${seeds}/patch DEPENDS fuzz_seeds.py dexwriter.py
  COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_seeds.py ${seeds})
add_custom_target(dex_seeds DEPENDS ${seeds}/patch)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/dex/*.c)
hr_fuzz_test(fuzz_dex SOURCES ${sources} ${base} PACKAGES jansson libdeflate libzip SEEDS ${seeds})
add_dependencies(fuzz_dex dex_seeds)
