#include "art/art.h"

#include <string.h>

#include "art/heap.h"
#include "art/java.h"
#include "art/java_stack.h"
#include "art/thread_layout.h"
#include "os/pages.h"

// ART adds 1 MB and its overflow reserve to the size that Java code asks for, which is usually 0.
#define DEFAULT_STACK (1040 * HR_KB)

atomic_uintptr_t hr_art_start, hr_art_size;

static bool adopt(const hr_object *library) {
  if (strncmp(library->name, "libart.so", strlen("libart.so")) != 0) return false;
  hr_java_find_vm(library->path);
  hr_art_start = library->start;
  hr_art_size = library->end > library->start ? library->end - library->start : 0;
  return true;
}

static bool describe(const hr_attributes *attributes, void *argument, hr_runtime_thread *thread) {
  // Its service threads are joinable, or run on stacks of its own, or take libc's default size.
  if (!attributes->detached || attributes->supplied || !attributes->explicit_size || !argument) {
    return false;
  }
  hr_heap_start();
  thread->explicit_size = attributes->size != hr_page_up(DEFAULT_STACK);
  thread->verified = hr_art_layout_await();
  if (thread->verified)
    hr_java_thread_name(hr_art_peer(argument), thread->name, sizeof thread->name);
  return true;
}

const hr_runtime hr_art = {
    // Enough to unwind a suspended thread, run a checkpoint on it, and throw.
    .margin = 64 * HR_KB,           .adopt = adopt,
    .caller_stack = hr_java_stack,  .describe = describe,
    .started = hr_art_layout_learn, .holds = hr_art_bounds_hold,
    .move = hr_art_bounds_move,
};
