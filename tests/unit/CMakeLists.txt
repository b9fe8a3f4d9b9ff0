hr_unit_test(test_maps SOURCES inspect/maps.c os/sys.c)
hr_unit_test(test_family_name SOURCES inspect/family_name.c)
hr_unit_test(test_options SOURCES governor/options.c governor/rules.c governor/size.c inspect/family_name.c)

file(GLOB governor RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS
  ../../src/governor/*.c ../../src/os/*.c ../../src/inspect/*.c)
hr_unit_test(test_bookkeeping SOURCES ${governor})
