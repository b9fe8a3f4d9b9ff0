hr_program(storm)
hr_program(calm)
hr_program(shapes BITS 64)
hr_program(api BITS 32 LIBRARIES headroom_i686 ${CMAKE_DL_LIBS})

foreach(bits 32 64)
  add_library(halved${bits} MODULE halved.c)
  target_link_libraries(halved${bits} PRIVATE hr_base ${CMAKE_DL_LIBS})
  target_compile_options(halved${bits} PRIVATE -m${bits})
  target_link_options(halved${bits} PRIVATE -m${bits})
  set_target_properties(halved${bits} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()
