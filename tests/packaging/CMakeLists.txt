hr_python_test(test_packaging)
hr_python_test(test_no_m32)
hr_python_test(test_arm STORM)
