# The Android build of one ABI, with the NDK's toolchain file or cmake/BionicRig.cmake.

file(GLOB jni_sources CONFIGURE_DEPENDS jni/*.c)
target_sources(headroom_native PRIVATE ${jni_sources})
set_target_properties(headroom_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_options(hr_flags_native INTERFACE -Oz -flto -g)
if(ANDROID_ABI STREQUAL armeabi-v7a) # it must stay within 96 KB, and unwinds by its tables
  target_compile_options(hr_flags_native INTERFACE -fomit-frame-pointer -fstack-protector)
  # No other library's code runs above these files' frames.
  get_target_property(leaves hr_core_native SOURCES)
  list(FILTER leaves EXCLUDE REGEX "/src/(os|art)/|/governor/(create|planner|park|lifecycle)")
  set_property(SOURCE ${leaves} TARGET_DIRECTORY hr_core_native APPEND PROPERTY
    COMPILE_OPTIONS -fno-unwind-tables -fno-asynchronous-unwind-tables)
  # Values hoisted out of loops use up Thumb's eight cheap registers, merged globals share one
  # address, and the GNU ABI imports three of memcpy's family in place of eight. Android 5 reads
  # only the older hash table.
  target_link_options(headroom_native PRIVATE -Wl,-mllvm,-disable-machine-licm
    -Wl,-mllvm,-global-merge-ignore-single-use=false,-mllvm,-meabi=gnu,--hash-style=sysv)
endif()
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(headroom_native PRIVATE -Oz -flto
  LINKER:-z,max-page-size=16384,-O2,--icf=safe,-Bsymbolic,--version-script=${exports})
set_property(TARGET headroom_native APPEND PROPERTY LINK_DEPENDS ${exports})

# lib/ keeps the symbols, for a crash reporter.
set(stripped ${PROJECT_BINARY_DIR}/stripped/libheadroom.so)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/stripped)
add_custom_command(OUTPUT ${stripped} DEPENDS headroom_native
  COMMAND ${CMAKE_STRIP} -R .comment -R .ARM.attributes
    -o ${stripped} $<TARGET_FILE:headroom_native>)
add_custom_target(headroom_stripped ALL DEPENDS ${stripped})

set(BIONIC_RIG "" CACHE PATH "What tests/rigs/bionic/build.sh made, to build the tests as well")
if(BIONIC_RIG)
  add_subdirectory(../tests/android/programs programs)
  if(EXISTS ${BIONIC_RIG}/${ANDROID_ABI})
    add_subdirectory(../tests/rigs/bionic rig)
  endif()
endif()
