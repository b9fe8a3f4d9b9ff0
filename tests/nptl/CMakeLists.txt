hr_python_test(test_nptl)
