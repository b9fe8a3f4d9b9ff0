// The heap rung: lowers ART's heap limit through ART's own clamp, which unmaps what lies above it.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "governor/heap_use.h"

// Begins to examine the heap of the VM in art/java.h, if the rung is on, and registers the rung. It
// does not wait, and costs two tests after the first call. The caller is outside any failing call.
void hr_heap_start(void);

// Finds a function that libart or libartbase exports, or returns 0. It asks the loader, which from
// Android 7 does not tell an app, so src/hook/got has a definition that takes its place.
uintptr_t hr_heap_lookup(const char *name);

// An anonymous mmap has failed. If it is ART's, it may be for a large object, which must fit under
// whatever limit a rescue leaves, so it counts towards the peak.
void hr_heap_expect(uintptr_t caller, size_t bytes);

extern const volatile uintptr_t *_Atomic hr_heap_allocated;

// Follows the heap's peak. Every collection makes ART wait or wake, so its futex calls are enough.
static inline void hr_heap_sample(void) {
  const volatile uintptr_t *allocated = hr_heap_allocated;
  size_t bytes = allocated != NULL ? *allocated : 0;
  if (bytes > hr_heap.peak) hr_heap_note_peak(bytes);
}
