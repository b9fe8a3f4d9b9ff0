# The native half of java/Native.java. It has a copy of the probes, to act as another library would.
set(src ${PROJECT_SOURCE_DIR}/src)
add_library(heap_test SHARED allocating.c rival.c ${src}/art/heap_layout.c
  ${src}/art/java.c ${src}/os/object.c ${src}/os/pages.c ${src}/os/sys.c)
target_compile_options(heap_test PRIVATE -m32 -fvisibility=hidden)
target_link_libraries(heap_test PRIVATE hr_base jni_headers -m32)
set_target_properties(heap_test PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs/art)

hr_python_test(test_heap STORM)
hr_python_test(test_installed)
set_tests_properties(test_installed PROPERTIES FIXTURES_REQUIRED android)
