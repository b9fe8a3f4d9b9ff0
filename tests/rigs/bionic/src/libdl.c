// A libdl.so for the rig, shaped like Android 8's: it hands each call to the loader, with its
// caller. With -DLOADER_STUB, the ld-android.so that it is linked against.

#include <android/dlext.h>
#include <dlfcn.h>
#include <link.h>

#include "loader_calls.h"

#ifdef LOADER_STUB
#define STUB(name) __asm__(".globl " #name "\n .type " #name ", %function\n" #name ":");
LOADER_CALLS(STUB)
#else
#define CALLER __builtin_return_address(0)

void *dlopen(const char *path, int flags) { return __loader_dlopen(path, flags, CALLER); }

void *android_dlopen_ext(const char *path, int flags, const android_dlextinfo *info) {
  return __loader_android_dlopen_ext(path, flags, info, CALLER);
}

void *dlsym(void *library, const char *name) { return __loader_dlsym(library, name, CALLER); }
char *dlerror(void) { return __loader_dlerror(); }
int dlclose(void *library) { return __loader_dlclose(library); }
int dladdr(const void *address, Dl_info *info) { return __loader_dladdr(address, info); }
int dl_iterate_phdr(image_callback *visit, void *data) {
  return __loader_dl_iterate_phdr(visit, data);
}

int android_get_application_target_sdk_version(void) { return 28; }
void *dl_unwind_find_exidx(void) { return NULL; } // nothing here throws
#endif
