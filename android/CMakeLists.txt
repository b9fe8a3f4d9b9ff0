# The Android build of one ABI, with the NDK's toolchain file or cmake/BionicRig.cmake.

set(BIONIC_RIG "" CACHE PATH "What tests/rigs/bionic/build.sh made, to build the tests as well")
if(BIONIC_RIG)
  add_subdirectory(../tests/android/programs programs)
  if(EXISTS ${BIONIC_RIG}/${ANDROID_ABI})
    add_subdirectory(../tests/rigs/bionic rig)
  endif()
endif()
