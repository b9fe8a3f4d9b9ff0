include(../support/fuzz.cmake)

set(maps inspect/address_space.c inspect/maps.c os/sys.c)
hr_unit_test(test_address_space SOURCES ${maps})
hr_fuzz_test(fuzz_maps SOURCES ${maps} SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds/maps)
