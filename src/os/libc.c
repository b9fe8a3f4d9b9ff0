#include "os/libc.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/object.h"
#include "os/pages.h"

static int read_defaults(pthread_attr_t *attributes) {
#if defined(__GLIBC__)
  return pthread_getattr_default_np(attributes);
#else
  return pthread_attr_init(attributes);
#endif
}

static void read_stack_choice(const pthread_attr_t *given, hr_attributes *read) {
  void *base = NULL;
  size_t size = 0;
  int error = pthread_attr_getstack(given, &base, &size);
#if defined(__GLIBC__)
  // glibc stores the top, and a size of 0 until one is set.
  read->supplied = error == 0 && (uintptr_t)base + size != 0;
  read->explicit_size = size != 0;
#else
  pthread_attr_t fresh;
  pthread_attr_init(&fresh);
  pthread_attr_getstacksize(&fresh, &size);
  read->supplied = error == 0 && base != NULL;
  read->explicit_size = read->size != size;
#endif
}

bool hr_attributes_read(const pthread_attr_t *given, hr_attributes *read) {
  *read = (hr_attributes){.defaults = given == NULL};
  if (given != NULL) {
    read->attributes = *given; // shares what `given` has allocated, so it is never destroyed
  } else if (read_defaults(&read->attributes) != 0) {
    return false;
  }
  int detach_state = 0;
  pthread_attr_getstacksize(&read->attributes, &read->size);
  pthread_attr_getguardsize(&read->attributes, &read->guard);
  pthread_attr_getdetachstate(&read->attributes, &detach_state);
  read->detached = detach_state == PTHREAD_CREATE_DETACHED;
  if (given != NULL) read_stack_choice(given, read);
  if (read->size > SIZE_MAX / 4 || read->guard > SIZE_MAX / 4) {
    read->supplied = true; // for libc to judge
    return true;
  }
  read->guard = hr_page_up(read->guard);
  read->span = hr_page_up(read->size) + read->guard;
#if !defined(__GLIBC__) && !defined(__ANDROID__)
  read->span += hr_page_size(); // musl adds its thread block, where the others take it out
#endif
  return true;
}

void hr_attributes_end(hr_attributes *read) {
  if (read->defaults) pthread_attr_destroy(&read->attributes);
}

hr_bounds hr_libc_bounds(uintptr_t limit, uintptr_t high, size_t guard) {
#if defined(__ANDROID__)
  limit -= guard; // bionic counts the guard as part of the stack
#endif
  return (hr_bounds){limit, high - limit, guard};
}

void hr_attributes_set_bounds(pthread_attr_t *attributes, hr_bounds bounds) {
  pthread_attr_setstack(attributes, (void *)bounds.base, bounds.size);
  pthread_attr_setguardsize(attributes, bounds.guard);
}

bool hr_libc_create_key(pthread_key_t *key, void (*destructor)(void *)) {
  enum { LAST_CHEAP_KEY = 31 }; // glibc allocates in each thread for those above
  pthread_key_t keys[LAST_CHEAP_KEY + 1];
  size_t count = 0;
  while (count <= LAST_CHEAP_KEY && (count == 0 || (unsigned)keys[count - 1] < LAST_CHEAP_KEY) &&
         pthread_key_create(&keys[count], destructor) == 0) {
    count++;
  }
  if (count == 0) return false;
  size_t kept = count > 1 && (unsigned)keys[count - 1] > LAST_CHEAP_KEY ? count - 2 : count - 1;
  for (size_t i = 0; i < count; i++) {
    if (i != kept) pthread_key_delete(keys[i]);
  }
  *key = keys[kept];
  return true;
}

size_t hr_libc_top_overhead(void) {
  size_t overhead = 4 * HR_KB; // the others keep all but a small block outside the stack
#if defined(__GLIBC__)
  size_t (*least_stack)(const pthread_attr_t *) = dlsym(RTLD_DEFAULT, "__pthread_get_minstack");
  const size_t beside_tls = 16 * HR_KB + hr_page_size();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (least_stack != NULL && least_stack(&attributes) > beside_tls) {
    overhead += least_stack(&attributes) - beside_tls;
  }
#endif
  return overhead;
}

size_t hr_libc_block_size(void *block, uintptr_t allocator) {
  if (block == NULL) return 0;
#if defined(__GLIBC__) // a replacement for its malloc need not replace malloc_usable_size
  static atomic_uintptr_t vouched_for;
  if (vouched_for != allocator) {
    if (!hr_object_holds_both(allocator, (uintptr_t)malloc_usable_size)) return hr_page_size();
    vouched_for = allocator;
  }
#else
  (void)allocator;
#endif
  return malloc_usable_size(block);
}

uintptr_t hr_libc_heap_end(void) {
#if defined(__GLIBC__)
  return (uintptr_t)sbrk(0);
#else
  return 0;
#endif
}

void hr_libc_release_free_memory(void) {
#if defined(__GLIBC__)
  // The pad that malloc keeps by itself. A heap that is hemmed in could not grow back into it.
  malloc_trim(128 * HR_KB);
#endif
}

void hr_libc_cap_arenas(void) {
#if defined(__GLIBC__)
  const uint64_t arena_size = sizeof(long) == 8 ? 64 * HR_MB : HR_MB;
  const uint64_t arenas_per_core = sizeof(long) == 8 ? 8 : 2;
  hr_space space = hr_space_bounds();
  const char *tunables = getenv("GLIBC_TUNABLES");
  if (!space.limited || getenv("MALLOC_ARENA_MAX") || (tunables && strstr(tunables, "arena_max"))) {
    return;
  }
  // The first arena reserves nothing.
  uint64_t others = arenas_per_core * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) - 1;
  if (others * arena_size > space.size / 4)
    mallopt(M_ARENA_MAX, (int)(1 + space.size / 8 / arena_size));
#endif
}
