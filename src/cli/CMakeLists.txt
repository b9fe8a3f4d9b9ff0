find_package(PkgConfig REQUIRED)
pkg_check_modules(CLI REQUIRED IMPORTED_TARGET jansson libzip ncursesw)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../explain/*.c ../dex/*.c ../inspect/*.c ../os/*.c)
add_executable(headroom_cli ${sources} ../governor/options.c ../governor/rules.c ../governor/size.c
  ../governor/profile_format.c)
target_link_libraries(headroom_cli PRIVATE hr_strict PkgConfig::CLI)
set_target_properties(headroom_cli PROPERTIES
  OUTPUT_NAME headroom RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
