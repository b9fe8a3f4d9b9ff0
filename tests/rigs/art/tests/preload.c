// LD_PRELOAD library: logs each pthread_create, and each mmap of 512 MiB or more, with its caller.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void log_mmap(const char *name, size_t length, void *return_address) {
  Dl_info caller;
  if (length < 512 << 20 || !dladdr(return_address, &caller)) return;
  fprintf(stderr, "preload: %s %zu MiB from %s\n", name, length >> 20, basename(caller.dli_fname));
}

#define WRAP(name, offset_type)                                                               \
  void *name(void *address, size_t length, int prot, int flags, int fd, offset_type offset) { \
    __typeof__(name) *real = dlsym(RTLD_NEXT, #name);                                         \
    log_mmap(#name, length, __builtin_return_address(0));                                     \
    return real(address, length, prot, flags, fd, offset);                                    \
  }
WRAP(mmap, off_t)
WRAP(mmap64, off64_t)

int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*start)(void *),
                   void *arg) {
  __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
  size_t size = 0;
  Dl_info caller = {0};
  if (attr != NULL) pthread_attr_getstacksize(attr, &size);
  dladdr(__builtin_return_address(0), &caller);
  fprintf(stderr, "preload: pthread_create stack=%zu from %s\n", size,
          caller.dli_sname != NULL ? caller.dli_sname : "?");
  return real(thread, attr, start, arg);
}
