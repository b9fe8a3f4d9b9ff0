# The programs and libraries that test_native.py runs, for glibc or for bionic. Each platform's are in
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
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SKIP_BUILD_RPATH ON
    RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

function(victim form)
  native(victim_${form} SHARED SOURCES victim.c OPTIONS -fno-optimize-sibling-calls LINK ${ARGN})
endfunction()

function(all_programs)
  set(src ${PROJECT_SOURCE_DIR}/src)
  list(TRANSFORM HR_PATCHER_SOURCES PREPEND ${src}/)
  native(patcher SHARED SOURCES ${HR_PATCHER_SOURCES} ${src}/os/sys.c)
  native(patching EXECUTABLE SOURCES patching.c LIBRARIES got_patcher${bits})

  victim(now LINKER:-z,now,-z,relro)
  victim(lazy LINKER:-z,lazy,-z,norelro,--hash-style=sysv)
  if(ANDROID)
    victim(packed LINKER:--pack-dyn-relocs=android)
  else()
    victim(branch_tracking LINKER:-z,lazy,-z,ibtplt)
  endif()
endfunction()

file(GLOB HR_PATCHER_SOURCES RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/hook/got/*.c)
if(ANDROID)
  set(folder ${PROJECT_BINARY_DIR}/programs)
  all_programs()
else()
  foreach(bits 32 64)
    set(machine -m${bits})
    set(folder ${PROJECT_BINARY_DIR}/programs/got${bits})
    all_programs()
  endforeach()
endif()
