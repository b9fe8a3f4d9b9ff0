# The compiler settings that all targets share.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)

# Headers are included by their path under src/, as "inspect/maps.h".
add_library(hr_base INTERFACE)
target_include_directories(hr_base INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(hr_base INTERFACE _GNU_SOURCE HEADROOM_VERSION="${PROJECT_VERSION}")
target_compile_options(hr_base INTERFACE -Wall -Wextra $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror>)

# For everything under src/.
add_library(hr_strict INTERFACE)
target_link_libraries(hr_strict INTERFACE hr_base)
target_compile_options(hr_strict INTERFACE -Wconversion -Wshadow -ffunction-sections -fdata-sections)
target_link_options(hr_strict INTERFACE LINKER:--gc-sections)
