hr_program(parser BITS 64 OPTIONS -fstack-clash-protection)

foreach(name commands samples snippets fields reference)
  hr_python_test(test_docs_${name})
endforeach()
set_tests_properties(test_docs_snippets test_docs_reference PROPERTIES FIXTURES_REQUIRED android)
