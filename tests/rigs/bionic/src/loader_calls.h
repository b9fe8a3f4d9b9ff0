// What Android's loader offers to libdl.
#pragma once

#include <android/dlext.h>
#include <dlfcn.h>
#include <link.h>

#define LOADER_CALLS(X)          \
  X(__loader_dlopen)             \
  X(__loader_android_dlopen_ext) \
  X(__loader_dlsym)              \
  X(__loader_dlerror)            \
  X(__loader_dlclose)            \
  X(__loader_dladdr)             \
  X(__loader_dl_iterate_phdr)

typedef int image_callback(struct dl_phdr_info *image, size_t size, void *data);

void *__loader_dlopen(const char *path, int flags, const void *caller);
void *__loader_android_dlopen_ext(const char *path, int flags, const android_dlextinfo *info,
                                  const void *caller);
void *__loader_dlsym(void *library, const char *name, const void *caller);
char *__loader_dlerror(void);
int __loader_dlclose(void *library);
int __loader_dladdr(const void *address, Dl_info *info);
int __loader_dl_iterate_phdr(image_callback *visit, void *data);
