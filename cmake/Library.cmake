# The in-process library, for one ABI.

set(hr_src ${PROJECT_SOURCE_DIR}/src)
file(GLOB hr_core_sources CONFIGURE_DEPENDS
  ${hr_src}/os/*.c ${hr_src}/inspect/*.c ${hr_src}/governor/*.c ${hr_src}/art/*.c)
file(GLOB hr_wrapper_sources CONFIGURE_DEPENDS ${hr_src}/hook/wrap_*.c)
file(GLOB hr_got_sources CONFIGURE_DEPENDS ${hr_src}/hook/got/*.c)

# What seldom runs is built small, since every governed process pays addresses for it.
file(GLOB hr_cold_sources CONFIGURE_DEPENDS ${hr_src}/inspect/*.c ${hr_src}/art/*.c
  ${hr_src}/governor/profile*.c ${hr_src}/governor/overflow*.c ${hr_src}/governor/backoff.c
  ${hr_src}/governor/announce.c ${hr_src}/governor/large*.c ${hr_src}/governor/cause.c ${hr_src}/governor/planner.c ${hr_src}/governor/pressure.c
  ${hr_src}/governor/stack_rung.c ${hr_src}/governor/resize.c ${hr_src}/governor/watch*.c ${hr_src}/governor/self_report*.c
  ${hr_src}/governor/options.c
  ${hr_src}/governor/rules.c ${hr_src}/governor/size.c ${hr_src}/os/object.c ${hr_src}/os/say.c)

# `headroom run` preloads lib/headroom/$PLATFORM/libheadroom-preload.so. glibc's loader puts the
# processor's name there, so that one path serves both word sizes. musl's takes it literally.
set(HEADROOM_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib/headroom CACHE PATH "Where the libraries go")
set(hr_platforms_x86_64 x86_64 haswell xeon_phi)
set(hr_platforms_i686 i686 i586)
set(hr_platforms_aarch64 aarch64)
set(hr_platforms_arm v7l v8l v6l)
set(hr_platforms_musl musl $PLATFORM)

# Sets `abi` to the one that the compiler builds for by default.
function(hr_native_abi)
  include(CheckSymbolExists)
  foreach(macro __GLIBC__ __ANDROID__ __x86_64__ __i386__ __aarch64__)
    check_symbol_exists(${macro} stdio.h has${macro})
  endforeach()
  if(NOT has__GLIBC__ AND NOT has__ANDROID__)
    set(abi musl PARENT_SCOPE)
  elseif(has__x86_64__)
    set(abi x86_64 PARENT_SCOPE)
  elseif(has__i386__)
    set(abi i686 PARENT_SCOPE)
  elseif(has__aarch64__)
    set(abi aarch64 PARENT_SCOPE)
  else()
    set(abi arm PARENT_SCOPE)
  endif()
endfunction()

# hr_add_installable(TARGET VARIANT FOLDER): libheadroom.so, which headroom_install() puts to work.
function(hr_add_installable target variant folder)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE hr_installer_${variant}
    -Wl,--whole-archive hr_core_${variant} -Wl,--no-whole-archive)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME headroom LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

# hr_add_library(VARIANT FLAGS): the targets hr_core_VARIANT, headroom_preload_VARIANT and
# headroom_VARIANT. VARIANT is
# `native`, or the ABI that FLAGS select.
function(hr_add_library variant flags)
  set(abi ${variant})
  if(variant STREQUAL native)
    hr_native_abi()
  endif()
  set(aliases ${hr_platforms_${abi}})
  list(POP_FRONT aliases folder)
  file(MAKE_DIRECTORY ${HEADROOM_LIBRARY_DIR}/${folder})
  foreach(alias IN LISTS aliases)
    file(CREATE_LINK ${folder} ${HEADROOM_LIBRARY_DIR}/${alias} SYMBOLIC)
  endforeach()

  add_library(hr_flags_${variant} INTERFACE)
  target_link_libraries(hr_flags_${variant} INTERFACE hr_strict ${CMAKE_DL_LIBS})
  target_compile_definitions(hr_flags_${variant} INTERFACE HR_LIBRARY)
  # Cancellation unwinds through the wrappers. Lazy binding would take the loader's lock, and a
  # page of stack, inside a failing call.
  target_compile_options(hr_flags_${variant} INTERFACE
    ${flags} -fPIC -fvisibility=hidden -funwind-tables -pthread)
  target_link_options(hr_flags_${variant} INTERFACE
    ${flags} -pthread LINKER:-z,now,-z,relro,-z,nodelete,-z,noexecstack,--no-undefined)

  set_source_files_properties(${hr_cold_sources} PROPERTIES COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-Os>)
  add_library(hr_core_${variant} STATIC ${hr_core_sources})
  target_link_libraries(hr_core_${variant} PUBLIC hr_flags_${variant})
  if(abi STREQUAL i686 AND NOT ANDROID) # without it, the unwind tables follow every push
    target_compile_options(hr_core_${variant} PRIVATE -fno-omit-frame-pointer)
  endif()

  add_library(headroom_preload_${variant} SHARED
    ${hr_wrapper_sources} ${hr_src}/hook/preload.c ${hr_src}/governor/api.c
    ${hr_src}/governor/report_api.c ${hr_src}/governor/large_api.c)
  target_compile_definitions(headroom_preload_${variant} PRIVATE HR_PRELOAD)
  target_link_libraries(headroom_preload_${variant} PRIVATE hr_core_${variant})
  set_target_properties(headroom_preload_${variant} PROPERTIES
    OUTPUT_NAME headroom-preload LIBRARY_OUTPUT_DIRECTORY ${HEADROOM_LIBRARY_DIR}/${folder})

  if(NOT abi STREQUAL musl)
    add_library(hr_installer_${variant} OBJECT ${hr_wrapper_sources} ${hr_got_sources})
    target_link_libraries(hr_installer_${variant} PUBLIC hr_flags_${variant})
    # Its hook of dlsym must end in a tail call.
    target_compile_options(hr_installer_${variant} PRIVATE $<$<C_COMPILER_ID:GNU>:-O2>)
    hr_add_installable(headroom_${variant} ${variant} ${HEADROOM_LIBRARY_DIR}/${folder})
  endif()
  if(ANDROID)
    set_target_properties(headroom_preload_${variant} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
