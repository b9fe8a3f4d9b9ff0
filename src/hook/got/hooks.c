#include "hook/got/hooks.h"

#include <string.h>

#include "art/webview.h"
#include "governor/start.h"
#include "hook/wrappers.h"
#include "os/libc.h"

enum {
#define HR_CALL(result, name, parameters) CALL_##name,
#include "hook/calls.def"
#undef HR_CALL
  CALLS
};
_Static_assert((int)CALLS <= (int)HR_GOT_MAX_HOOKS, "the patcher's sets are too small");

#define SET(name) ((hr_got_set)1 << CALL_##name)

static headroom_hook hooks[CALLS + 1] = {
#define HR_CALL(result, name, parameters) {#name, (void (*)(void))hr_wrap_##name, NULL},
#include "hook/calls.def"
#undef HR_CALL
};

hr_next_calls hr_next;

const headroom_hook *hr_hooks_list(void) {
  hooks[CALL_syscall].library = hooks[CALL_mprotect].library = HR_ART_LIBRARY;
#ifdef __ANDROID__
  hooks[CALL_android_dlopen_ext].library = HR_WEBVIEW_LOADER;
#endif
  return hooks;
}

// bionic's allocator is part of libc, and gets its memory through libc's own slots. glibc's does
// not, so there the malloc family is hooked, and the rest of libc calls that through slots.
hr_got_set hr_hooks_for_allocator(void) {
#ifdef __ANDROID__
  return SET(mmap) | SET(mmap64) | SET(munmap);
#else
  return SET(malloc) | SET(calloc) | SET(realloc) | SET(free);
#endif
}

void hr_hooks_define(void) {
  struct hr_got_hook list[CALLS];
  const headroom_hook *hook = hr_hooks_list();
  for (size_t i = 0; i < CALLS; i++, hook++) {
    list[i] = (struct hr_got_hook){hook->name, hook->wrapper, hook->library,
                                   .in_libc = hr_hooks_for_allocator() >> i & 1};
  }
  hr_got_define(list, CALLS, HR_ART_LIBRARY, hr_governor_library_loaded);
#define HR_CALL(result, name, parameters) \
  hr_next.name = (result(*) parameters)hr_got_definition(CALL_##name);
#include "hook/calls.def"
#undef HR_CALL
}

hr_got_set hr_hooks_all(void) {
  hr_got_set all = ((hr_got_set)1 << CALLS) - 1;
  return HR_OWNS_STACKS
             ? all
             : all & ~(SET(syscall) | SET(pthread_getattr_np) | SET(munmap) | SET(mprotect));
}

hr_got_set hr_hooks_for_live_threads(void) {
  hr_got_set set = SET(pthread_getattr_np) | SET(syscall) | SET(mprotect);
  for (size_t i = 0; i < CALLS; i++) {
    if (strstr(hooks[i].name, "join") || strstr(hooks[i].name, "detach")) set |= (hr_got_set)1 << i;
  }
  return set & hr_hooks_all();
}

hr_got_set hr_hooks_for_webview(void) {
#ifdef __ANDROID__
  return SET(android_dlopen_ext);
#else
  return 0;
#endif
}

hr_got_set hr_hooks_for_art(void) {
  return (SET(pthread_create) | SET(pthread_getattr_np) | SET(syscall)) & hr_hooks_all();
}
