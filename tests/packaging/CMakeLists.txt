hr_python_test(test_packaging)
hr_python_test(test_cross)
