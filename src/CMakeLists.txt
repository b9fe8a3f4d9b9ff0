include(${PROJECT_SOURCE_DIR}/cmake/Library.cmake)

hr_add_library(native "")

if(HEADROOM_COMPANIONS AND NOT ANDROID)
  include(${PROJECT_SOURCE_DIR}/cmake/Companions.cmake)
endif()
if(HEADROOM_CLI)
  add_subdirectory(cli)
endif()
