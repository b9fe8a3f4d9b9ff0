set(os ${PROJECT_SOURCE_DIR}/src/os)
set(shared errands.c round.c space.c storm.c ${os}/pages.c ${os}/sys.c)
hr_program(soak BITS 32 SOURCES main.c ${shared})

add_library(soak_jni MODULE jni.c ${shared})
add_library(soak_plugin MODULE plugin.c)
# ART unloads it at its end, while the residents still run in it.
target_link_options(soak_jni PRIVATE LINKER:-z,nodelete)
set_target_properties(soak_jni PROPERTIES OUTPUT_NAME soak)
set_target_properties(soak_plugin PROPERTIES PREFIX "")
foreach(library soak_jni soak_plugin)
  target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${library} PRIVATE -m32)
  target_link_libraries(${library} PRIVATE hr_base jni_headers -m32)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()

hr_python_test(test_soak STORM)
