# The programs and libraries that the tests run, for glibc or for bionic. Each platform's are in
# one folder: build/programs/got32 and got64, or programs/ in an Android build.

# native(NAME EXECUTABLE|SHARED SOURCES ... [LIBRARIES ...] [OPTIONS ...] [LINK ...]), for ${bits}.
function(native name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES;OPTIONS;LINK")
  set(target got_${name}${bits})
  if(kind STREQUAL EXECUTABLE)
    add_executable(${target} ${arg_SOURCES})
  else()
    add_library(${target} SHARED ${arg_SOURCES})
  endif()
  target_compile_options(${target} PRIVATE ${machine} -O2 ${arg_OPTIONS})
  target_link_options(${target} PRIVATE ${machine} ${arg_LINK})
  target_link_libraries(${target} PRIVATE hr_base ${arg_LIBRARIES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SKIP_BUILD_RPATH ON
    RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

function(victim form)
  native(victim_${form} SHARED SOURCES victim.c OPTIONS -fno-optimize-sibling-calls LINK ${ARGN})
endfunction()

function(all_programs)
  set(src ${PROJECT_SOURCE_DIR}/src)
  list(TRANSFORM HR_PATCHER_SOURCES PREPEND ${src}/)
  native(patcher SHARED SOURCES ${HR_PATCHER_SOURCES} ${src}/os/lock.c ${src}/os/pages.c
    ${src}/os/sys.c)
  native(patching EXECUTABLE SOURCES patching.c other_hooker.c LIBRARIES got_patcher${bits})

  native(spawner SHARED SOURCES spawner.c)
  native(installing EXECUTABLE SOURCES installing.c other_hooker.c
    LIBRARIES ${headroom} got_patcher${bits})
  if(bits EQUAL 32 OR CMAKE_SIZEOF_VOID_P EQUAL 4)
    native(pressure EXECUTABLE SOURCES pressure.c emulated_proc.c LIBRARIES ${headroom})
  endif()
  native(reporting EXECUTABLE SOURCES ${PROJECT_SOURCE_DIR}/tests/inspect/reporting.c LIBRARIES ${headroom})
  native(on_bionic EXECUTABLE SOURCES ${PROJECT_SOURCE_DIR}/tests/profile/on_bionic.c LIBRARIES ${headroom})
  native(install_time EXECUTABLE SOURCES ${PROJECT_SOURCE_DIR}/bench/install_time.c LIBRARIES ${headroom})

  victim(now LINKER:-z,now,-z,relro)
  victim(lazy LINKER:-z,lazy,-z,norelro,--hash-style=sysv)
  if(ANDROID)
    victim(packed LINKER:--pack-dyn-relocs=android)
    include(${PROJECT_SOURCE_DIR}/tests/heap/webview/programs.cmake)
  else()
    native(installs_as_it_loads SHARED SOURCES installs_as_it_loads.c LIBRARIES ${headroom})
    victim(branch_tracking LINKER:-z,lazy,-z,ibtplt)
  endif()
endfunction()

file(GLOB HR_PATCHER_SOURCES RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/hook/got/*.c)
list(REMOVE_ITEM HR_PATCHER_SOURCES hook/got/hooks.c hook/got/install.c hook/got/large_rungs.c
  hook/got/nesting.c)
if(ANDROID)
  set(folder ${PROJECT_BINARY_DIR}/programs)
  set(headroom headroom_native)
  # These run natively, from inside a copy of /system.
  if(ANDROID_ABI MATCHES "^x86_?(.*)")
    string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,--dynamic-linker=bin/linker${CMAKE_MATCH_1}")
  endif()
  all_programs()
else()
  set(variant32 i686)
  set(variant64 native)
  foreach(bits 32 64)
    set(headroom headroom_${variant${bits}})
    set(machine -m${bits})
    set(folder ${PROJECT_BINARY_DIR}/programs/got${bits})
    all_programs()
  endforeach()
endif()
