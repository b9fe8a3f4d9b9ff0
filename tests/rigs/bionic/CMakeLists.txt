# What real bionic needs around it to run under qemu-user, as rig/system/ in the build folder.

set(real ${BIONIC_RIG}/${ANDROID_ABI})
set(system ${PROJECT_BINARY_DIR}/rig/system)
if(ANDROID_ABI STREQUAL arm64-v8a)
  set(lib ${system}/lib64)
  file(COPY ${real}/linker64 DESTINATION ${system}/bin)
else()
  set(lib ${system}/lib)
endif()
file(COPY ${real}/libc.so DESTINATION ${lib})

add_library(rig_loader_stub SHARED src/libdl.c)
target_compile_definitions(rig_loader_stub PRIVATE LOADER_STUB)
set_target_properties(rig_loader_stub PROPERTIES PREFIX "" OUTPUT_NAME ld-android)

add_library(rig_libdl SHARED src/libdl.c)
target_link_libraries(rig_libdl PRIVATE rig_loader_stub)
target_link_options(rig_libdl PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/libdl.map)
set_target_properties(rig_libdl PROPERTIES OUTPUT_NAME dl)

set(targets rig_loader_stub rig_libdl)
if(ANDROID_ABI STREQUAL armeabi-v7a)
  set(product ${PROJECT_SOURCE_DIR}/src)
  add_executable(rig_loader loader/calls.c loader/libc.c loader/libraries.c loader/main.c
    ${product}/hook/got/memory.c ${product}/hook/got/module.c ${product}/hook/got/relocations.c
    ${product}/os/sys.c)
  execute_process(COMMAND readelf -sW ${real}/libc.so OUTPUT_VARIABLE symbols)
  foreach(function init_tls init_thread)
    string(REGEX MATCH ": ([0-9a-f]+) [^\n]*[0-9]__${function}P18pthread_internal_t" _ "${symbols}")
    string(TOUPPER ${function} name)
    target_compile_definitions(rig_loader PRIVATE ${name}_OFFSET=0x${CMAKE_MATCH_1})
  endforeach()
  target_compile_options(rig_loader PRIVATE -ffunction-sections -fno-PIC -meabi gnu)
  target_link_options(rig_loader PRIVATE -static LINKER:--gc-sections)
  target_link_libraries(rig_loader PRIVATE gcc)
  set_target_properties(rig_loader PROPERTIES OUTPUT_NAME loader)
  list(APPEND targets rig_loader)
endif()

foreach(target IN LISTS targets)
  target_compile_options(${target} PRIVATE -ffreestanding -fno-stack-protector)
  target_link_options(${target} PRIVATE -nostdlib -Wno-unused-command-line-argument)
  target_link_libraries(${target} PRIVATE hr_base)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY ${lib} RUNTIME_OUTPUT_DIRECTORY ${system}/bin)
endforeach()
