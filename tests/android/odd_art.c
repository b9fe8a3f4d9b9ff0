// Preloaded into real ART, makes it look like one that Headroom has never met. ODD_ART says how:
//   unknown    the stack is not where ART's fields say
//   ambiguous  the fields' values appear twice in each thread
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, OVERFLOW_RESERVE = 8192, WORDS = 96 };

static uintptr_t *own_art_thread(void) {
  jint (*created_vms)(JavaVM **, jsize, jsize *) =
      dlsym(dlopen("libart.so", RTLD_LAZY | RTLD_NOLOAD), "JNI_GetCreatedJavaVMs");
  JavaVM *vm = NULL;
  uintptr_t **env = NULL;
  jsize count = 0;
  if (created_vms(&vm, 1, &count) != 0) abort();
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) != 0) abort();
  return env[1];
}

// Before stack_end come two pointers, and before them counters that are off by default.
static void duplicate_fields(uintptr_t stack_begin) {
  uintptr_t *words = own_art_thread();
  size_t end = 0, begin = 0;
  while (end < WORDS && words[end] != stack_begin + OVERFLOW_RESERVE) end++;
  while (begin < WORDS && words[begin] != stack_begin) begin++;
  if (end == WORDS || begin == WORDS) abort();
  memcpy(&words[end - 6], &words[begin], 2 * sizeof *words);
}

int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
  int (*next)(pthread_t, pthread_attr_t *) = dlsym(RTLD_NEXT, "pthread_getattr_np");
  int error = next(thread, attributes);
  const char *oddity = getenv("ODD_ART");
  Dl_info caller;
  if (!oddity || !dladdr(__builtin_return_address(0), &caller) ||
      !strstr(caller.dli_fname, "libheadroom.so")) {
    return error;
  }
  void *base = NULL;
  size_t size = 0, guard = 0;
  pthread_attr_getstack(attributes, &base, &size);
  pthread_attr_getguardsize(attributes, &guard);
  if (strcmp(oddity, "unknown") == 0) {
    pthread_attr_setstack(attributes, (char *)base + 3 * PAGE, size - 3 * PAGE);
  } else {
    duplicate_fields((uintptr_t)base + guard + PAGE);
  }
  return error;
}
