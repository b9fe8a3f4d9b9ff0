# What `make install` lays out. Nothing in it names the prefix, so the tree can be moved.

hr_native_abi()
list(GET hr_platforms_${abi} 0 HEADROOM_NATIVE_FOLDER)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# Not the build's own permissions: under its umask, other users might be unable to load them.
install(DIRECTORY ${HEADROOM_LIBRARY_DIR}/ DESTINATION lib/headroom PATTERN headroom-tools EXCLUDE)
install(FILES include/headroom.h DESTINATION include)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/headroom)
install(DIRECTORY docs DESTINATION share/doc/headroom)

if(TARGET headroom_native)
  file(CREATE_LINK headroom/${HEADROOM_NATIVE_FOLDER}/libheadroom.so
    ${PROJECT_BINARY_DIR}/lib/libheadroom.so SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/lib/libheadroom.so DESTINATION lib)

  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(headroom-config-version.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
  configure_file(${packaging}/headroom-config.cmake.in headroom-config.cmake @ONLY)
  configure_file(${packaging}/headroom.pc.in headroom.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/headroom-config.cmake
    ${PROJECT_BINARY_DIR}/headroom-config-version.cmake DESTINATION lib/cmake/headroom)
  install(FILES ${PROJECT_BINARY_DIR}/headroom.pc DESTINATION lib/pkgconfig)
endif()

if(HEADROOM_CLI)
  install(TARGETS headroom_cli DESTINATION bin)
  install(TARGETS headroom_tools DESTINATION lib/headroom)
  install(FILES ${packaging}/completion.bash DESTINATION share/bash-completion/completions
    RENAME headroom)
  install(FILES ${packaging}/completion.zsh DESTINATION share/zsh/site-functions RENAME _headroom)
  if(NOT CMAKE_CROSSCOMPILING) # the page is made from the command's own help
    add_custom_command(OUTPUT headroom.1 DEPENDS headroom_cli ${packaging}/make-man-page
      COMMAND ${packaging}/make-man-page $<TARGET_FILE:headroom_cli> headroom.1)
    add_custom_target(headroom_man ALL DEPENDS headroom.1)
    install(FILES ${PROJECT_BINARY_DIR}/headroom.1 DESTINATION share/man/man1)
  endif()
endif()
