hr_unit_test(test_maps SOURCES inspect/maps.c os/sys.c)
hr_unit_test(test_family_name SOURCES inspect/family_name.c)
