// The calls of Native.java that change ART behind Headroom's back.
#include "rival.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "art/heap_layout.h"
#include "art/java.h"
#include "os/pages.h"

void *art_export(const char *name) {
  void *function = dlsym(dlopen("libart.so", RTLD_NOW | RTLD_NOLOAD), name);
  if (function == NULL) abort();
  return function;
}

#define CLAMP_SPACE "_ZN3art2gc5space11RegionSpace16ClampGrowthLimitEj"

// The heap points to the start of the space, which is a few words before its bounds.
static void *space_object(const hr_heap_layout *heap) {
  for (hr_word *word = heap->limits;; word++) {
    uintptr_t before_bounds = (uintptr_t)heap->space - *word;
    if (before_bounds <= 16 * sizeof *word) return (void *)*word;
  }
}

NATIVE(jint, rivalClamp, jint megabytes) {
  JavaVM *vm;
  hr_object art;
  hr_heap_layout heap;
  void (*clamp)(void *space, size_t size) = art_export(CLAMP_SPACE);
  (*env)->GetJavaVM(env, &vm);
  hr_java_set_vm(vm);
  if (!hr_object_at((uintptr_t)clamp, &art) || hr_heap_layout_find(env, &art, &heap)) abort();
  clamp(space_object(&heap), (size_t)megabytes << 20);
  return (jint)((heap.space[HR_LIMIT] - heap.space[HR_BEGIN]) >> 20);
}

NATIVE(void, actAsAndroid8) {
  enum { X86_RETURN = 0xc3 };
  unsigned char *code = art_export(CLAMP_SPACE);
  if (!hr_pages_protect(hr_page_down((uintptr_t)code), 1, PROT_READ | PROT_WRITE | PROT_EXEC))
    abort();
  *code = X86_RETURN;
}
