#include "hook/got/loads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "hook/got/images.h"
#include "hook/got/slots.h"
#include "os/lock.h"
#include "os/sys.h"

// gcc has no such attribute, and is made to optimise this file instead.
#if __has_attribute(musttail)
#define TAIL_CALL __attribute__((musttail))
#else
#define TAIL_CALL
#endif

static uintptr_t real_dlsym;

static void (*on_load)(void);
static atomic_int walkers, refreshers, forks;
static bool cut_off;

void hr_loads_begin_walk(void) { walkers++; }
void hr_loads_end_walk(void) { walkers--; }

__attribute__((noinline)) static void refresh(void) {
  if (cut_off || forks > 0) return;
  int error = errno;
  refreshers++;
  if (forks == 0) {
    hr_loads_begin_walk();
    if (hr_got_refresh() && on_load) on_load();
    hr_loads_end_walk();
  }
  refreshers--;
  errno = error;
}

// A thread that was walking the libraries at a fork has left the list locked in the child.
static void after_fork(void) {
  cut_off = cut_off || walkers > 0;
  refreshers = forks = 0;
}

#ifdef __GLIBC__
// glibc's own dlsym leaves a child free to dlopen, so ours must too. A walk may be waiting for the
// thread that forks, so the wait is bounded. A refresh that is skipped falls to the next dlsym.
static void before_fork(void) {
  forks++;
  uint64_t deadline = hr_sys_now() + HR_SECOND / 2;
  while (refreshers > 0 && hr_sys_now() < deadline) hr_sleep(HR_MILLISECOND / 10);
}

static void in_parent(void) { forks--; }
#else
#define before_fork NULL
#define in_parent NULL
#endif

#ifdef __ANDROID__
// Before Android 8 the loader keeps no count of loads, and a look at every library is too slow for
// each dlsym: a graphics driver makes thousands. A library that comes back may leave the list as it
// was, so closing one counts as a change too.
static _Atomic uint32_t closes, list_seen;

static int after_close(int (*next)(void *), void *caller, void *library) {
  (void)caller;
  int result = next(library);
  closes++;
  return result;
}

__attribute__((noinline)) static void refresh_if_due(void) {
  if (cut_off) return;
  hr_loads_begin_walk();
  uint32_t list = closes;
  list += hr_images_digest();
  if (list != list_seen) refresh();
  list_seen = list;
  hr_loads_end_walk();
}
#else
static void refresh_if_due(void) { refresh(); }
#endif

// RTLD_NEXT and RTLD_DEFAULT depend on the caller too, so this must leave no frame of its own.
static void *before_dlsym(void *library, const char *name) {
  refresh_if_due();
  TAIL_CALL return ((void *(*)(void *, const char *))real_dlsym)(library, name);
}

#ifdef __ANDROID__
static const char libdl[] = "libdl.so", loader_dlopen[] = "__loader_dlopen";

// Serves both calls: the second has one argument more.
typedef void *loader_call(const char *path, int flags, const void *third, const void *fourth);
static void *after_load(loader_call *next, void *caller, const char *path, int flags,
                        const void *third, const void *fourth) {
  (void)caller;
  void *library = next(path, flags, third, fourth);
  if (library) refresh();
  return library;
}

static int match_loader_call(const char *name, void *found) {
  if (strcmp(name, loader_dlopen) == 0) *(bool *)found = true;
  return -1;
}

static void look_for_loader_call(const struct dl_phdr_info *image, void *found) {
  struct hr_module module;
  if (hr_module_open(&module, image)) {
    hr_slots_visit(&module, false, match_loader_call, NULL, found);
  }
}
#endif

size_t hr_load_hooks(struct hr_got_hook *hooks, void (*loaded)(void)) {
  on_load = loaded;
  pthread_atfork(before_fork, in_parent, after_fork);
  size_t count = 0;
#ifdef __ANDROID__
  bool found = false;
  hr_images_visit_named(libdl, look_for_loader_call, &found);
  if (found) {
    hooks[0] = hooks[1] = (struct hr_got_hook){
        .name = loader_dlopen, .handler = (void (*)(void))after_load, .library = libdl};
    hooks[1].name = "__loader_android_dlopen_ext";
    return 2;
  }
  real_dlsym = (uintptr_t)dlsym; // before Android 8, no listed library defines it
  hooks[count++] = (struct hr_got_hook){.name = "dlclose", .handler = (void (*)(void))after_close};
#endif
  hooks[count++] = (struct hr_got_hook){
      .name = "dlsym", .handler = (void (*)(void))before_dlsym, .bare = &real_dlsym};
  return count;
}
