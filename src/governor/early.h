// The early threshold: shrinks the heap before any call fails, once a share of the address space is
// in use. It is checked as the process grows, and not by a timer. None of this needs the lock.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

// The size from which allocators map a block by itself.
#define HR_EARLY_NOTABLE ((size_t)128 << 10)

// All the bytes that hr_early_note() has counted. It wraps.
extern atomic_size_t hr_early_counted;

void hr_early_count(size_t bytes);

// A call has just mapped or allocated `bytes`. It keeps errno, and is safe wherever a rescue is.
static inline void hr_early_note(size_t bytes) {
  if (__builtin_expect(bytes >= HR_EARLY_NOTABLE, 0)) hr_early_count(bytes);
}

// Shrinks the heap, in steps, until at most `percent` of the address space is in use. Returns NULL
// if that is so, or a phrase that says why not.
const char *hr_early_check(size_t percent);
