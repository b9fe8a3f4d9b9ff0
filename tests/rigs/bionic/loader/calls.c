// The calls that libdl makes. As in Android's loader, one recursive lock covers them all.

#include <stdatomic.h>

#include "../src/loader_calls.h"
#include "libraries.h"
#include "os/sys.h"

static atomic_long owner;
static unsigned depth;

static void lock(void) {
  long self = hr_syscall(SYS_gettid), nobody = 0;
  while (owner != self && !atomic_compare_exchange_strong(&owner, &nobody, self)) {
    nobody = 0;
    hr_syscall(SYS_sched_yield);
  }
  depth++;
}

static void unlock(void) {
  if (--depth == 0) owner = 0;
}

static struct library *library_at(const void *address) {
  for (struct library *library = libraries; library < libraries + MAX_LIBRARIES; library++) {
    if (library->users && hr_module_segment(&library->image, (uintptr_t)address)) return library;
  }
  return NULL;
}

void *__loader_dlopen(const char *path, int flags, const void *caller) {
  (void)flags, (void)caller;
  lock();
  struct library *library = load(path);
  construct(library);
  unlock();
  return library;
}

void *__loader_android_dlopen_ext(const char *path, int flags, const android_dlextinfo *info,
                                  const void *caller) {
  if (info && info->flags) die("android_dlopen_ext needs Android's own loader: ", path);
  return __loader_dlopen(path, flags, caller);
}

void *__loader_dlsym(void *library, const char *name, const void *caller) {
  lock();
  if (library == RTLD_DEFAULT) library = libraries;
  if (library == RTLD_NEXT) library = library_at(caller) + 1;
  uintptr_t address = find_symbol(name, library);
  unlock();
  return (void *)address;
}

char *__loader_dlerror(void) { return "not found"; }

int __loader_dlclose(void *library) {
  lock();
  release(library);
  unlock();
  return 0;
}

int __loader_dladdr(const void *address, Dl_info *info) {
  lock();
  const struct library *library = library_at(address);
  if (library) *info = (Dl_info){library->path, (void *)library->image.dlpi_addr, NULL, NULL};
  unlock();
  return library != NULL;
}

int __loader_dl_iterate_phdr(image_callback *visit, void *data) {
  int result = 0;
  lock();
  for (size_t i = 0; i < MAX_LIBRARIES && result == 0; i++) {
    size_t size_in_android_9 = offsetof(struct dl_phdr_info, dlpi_phnum) + sizeof(long);
    if (libraries[i].users) result = visit(&libraries[i].image, size_in_android_9, data);
  }
  unlock();
  return result;
}
