add_subdirectory(programs)

hr_unit_test(test_relocations SOURCES hook/got/relocations.c)

# Android is built by a test, since it needs the rig, which `make test-build` comes before.
add_test(NAME android_build COMMAND make -s -C ${PROJECT_SOURCE_DIR} android-tests)
set_tests_properties(android_build PROPERTIES FIXTURES_SETUP android)

hr_python_test(test_patcher)
set_tests_properties(test_patcher PROPERTIES FIXTURES_REQUIRED android)

# Only for clang-tidy: see the compile_flags.txt of the rig.
set(rig ${PROJECT_SOURCE_DIR}/tests/rigs/bionic)
file(GLOB_RECURSE rig_headers CONFIGURE_DEPENDS ${rig}/include/*)
add_custom_command(OUTPUT sysroot/usr/lib/libc.so DEPENDS ${rig}/sysroot.sh ${rig_headers}
  COMMAND ${rig}/sysroot.sh armv7a-linux-androideabi21 sysroot)
add_custom_target(lint_sysroot ALL DEPENDS sysroot/usr/lib/libc.so)
