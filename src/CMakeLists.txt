if(HEADROOM_CLI)
  add_subdirectory(cli)
endif()
