// The front end for LD_PRELOAD: the loader routes the calls, and this finds what they go on to.
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "art/art.h"
#include "governor/start.h"
#include "hook/wrappers.h"

#define EXPORT __attribute__((visibility("default")))

static void *first_malloc(size_t size) {
  return ((hr_call_malloc *)hr_resolve(&hr_next.malloc, "malloc"))(size);
}

static void first_free(void *block) { ((hr_call_free *)hr_resolve(&hr_next.free, "free"))(block); }

hr_next_calls hr_next = {.malloc = first_malloc, .free = first_free};

static void *no_memory(void) { return NULL; }

void *hr_resolve(void *slot, const char *name) {
  // An older dlsym allocates, and does without if that fails. This runs before there are threads.
  static atomic_bool resolving;
  if (atomic_exchange(&resolving, true) && (strstr(name, "alloc") || strcmp(name, "free") == 0)) {
    return (void *)no_memory;
  }
  int saved_errno = errno;
  void *next = dlsym(RTLD_NEXT, name);
  memcpy(slot, &next, sizeof next);
  errno = saved_errno;
  resolving = false;
  return next;
}

__attribute__((constructor)) static void start(void) {
  int saved_errno = errno;
#define HR_CALL(result, name, parameters) hr_resolve(&hr_next.name, #name);
#include "hook/calls.def"
  hr_governor_start(&hr_art);
  errno = saved_errno;
}

#if defined(__GLIBC__)
// Without this, a program built with ASan aborts on finding another library loaded before ASan's.
EXPORT const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
#endif
