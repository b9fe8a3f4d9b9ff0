# Lazy binding would take a few KB of the stacks that are being measured.
hr_program(diver LIBRARIES ${CMAKE_DL_LIBS} -Wl,-z,now)

hr_unit_test(test_profile_format SOURCES governor/profile_format.c governor/rules.c governor/size.c
  inspect/family_name.c)
hr_python_test(test_overflow)
hr_python_test(test_high_water)
hr_python_test(test_profile_file)
hr_python_test(test_switch)
hr_python_test(test_advise)
hr_python_test(test_learning_installed)
set_tests_properties(test_learning_installed PROPERTIES FIXTURES_REQUIRED android)
