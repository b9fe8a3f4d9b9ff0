add_subdirectory(programs)

hr_unit_test(test_relocations SOURCES hook/got/relocations.c)

# Android is built by a test, since it needs the rig, which `make test-build` comes before.
add_test(NAME android_build COMMAND make -s -C ${PROJECT_SOURCE_DIR} android-tests)
set_tests_properties(android_build PROPERTIES FIXTURES_SETUP android)

# The AAR's library, but for the glibc that the ART rig runs on.
find_program(JAVAC javac REQUIRED)
file(REAL_PATH ${JAVAC} javac)
cmake_path(GET javac PARENT_PATH jdk_bin)
add_library(jni_headers INTERFACE)
target_include_directories(jni_headers SYSTEM INTERFACE ${jdk_bin}/../include ${jdk_bin}/../include/linux)
hr_add_installable(headroom_for_art i686 ${PROJECT_BINARY_DIR}/programs/art)
file(GLOB jni_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/android/jni/*.c)
target_sources(headroom_for_art PRIVATE ${jni_sources})
target_link_libraries(headroom_for_art PRIVATE jni_headers)

add_library(odd_art SHARED odd_art.c)
add_library(other_sdk SHARED other_sdk.c programs/other_hooker.c)
target_include_directories(other_sdk PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(other_sdk PRIVATE got_patcher32)
foreach(library odd_art other_sdk)
  target_link_libraries(${library} PRIVATE hr_base jni_headers -m32)
  target_compile_options(${library} PRIVATE -m32)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs/art)
endforeach()

hr_python_test(test_patcher)
hr_python_test(test_install)
hr_python_test(test_java_api STORM)
hr_python_test(test_packages)
set_tests_properties(test_patcher test_install test_java_api test_packages PROPERTIES FIXTURES_REQUIRED android)

# Only for clang-tidy: see the compile_flags.txt of the rig.
set(rig ${PROJECT_SOURCE_DIR}/tests/rigs/bionic)
file(GLOB_RECURSE rig_headers CONFIGURE_DEPENDS ${rig}/include/*)
add_custom_command(OUTPUT sysroot/usr/lib/libc.so DEPENDS ${rig}/sysroot.sh ${rig_headers}
  COMMAND ${rig}/sysroot.sh armv7a-linux-androideabi21 sysroot)
add_custom_target(lint_sysroot ALL DEPENDS sysroot/usr/lib/libc.so)
