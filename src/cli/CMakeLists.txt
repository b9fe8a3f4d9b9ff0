find_package(PkgConfig REQUIRED)
pkg_check_modules(CLI REQUIRED IMPORTED_TARGET jansson libdeflate libzip ncursesw)

# `headroom run` may itself start under a tight ulimit -v, so bin/headroom needs libc alone. It hands
# every other command to a second program.
file(GLOB shared_sources CONFIGURE_DEPENDS main.c terminal.c home.c run*.c ../inspect/*.c ../os/*.c)
file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS *.c ../base/*.c ../explain/*.c ../dex/*.c)
list(REMOVE_ITEM tool_sources ${shared_sources} ${CMAKE_CURRENT_SOURCE_DIR}/forward.c)

add_library(hr_cli_shared STATIC ${shared_sources}
  ../governor/options.c ../governor/rules.c ../governor/size.c ../governor/profile_format.c)
target_link_libraries(hr_cli_shared PUBLIC hr_strict)
target_compile_definitions(hr_cli_shared PUBLIC _FILE_OFFSET_BITS=64)

add_executable(headroom_tools ${tool_sources})
target_link_libraries(headroom_tools PRIVATE hr_cli_shared PkgConfig::CLI)
set_target_properties(headroom_tools PROPERTIES
  OUTPUT_NAME headroom-tools RUNTIME_OUTPUT_DIRECTORY ${HEADROOM_LIBRARY_DIR})

add_executable(headroom_cli forward.c run.c)
target_link_libraries(headroom_cli PRIVATE hr_cli_shared)
add_dependencies(headroom_cli headroom_tools)
set_target_properties(headroom_cli PROPERTIES
  OUTPUT_NAME headroom RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
