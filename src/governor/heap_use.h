// What is known of the managed heap's use, and the floor that follows from it. The heap rung writes
// this, and others read it. None of it needs the lock.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

// Told of each new peak that is HR_HEAP_NOTABLE above the last that it heard of. It runs inside the
// runtime's own waits, on any thread: it may store and make raw system calls, and nothing else.
// `exhausted` means that Headroom has lowered the limit and the heap has since come within an
// eighth of it, so an OutOfMemoryError is near or past. One huge allocation can fail without that.
typedef void hr_heap_watcher(size_t peak, bool exhausted);

#define HR_HEAP_NOTABLE ((size_t)4 << 20)

typedef struct {
  atomic_size_t peak;        // the most bytes seen allocated, garbage included; 0 without a heap
  atomic_size_t limit;       // Runtime.maxMemory(), as last seen
  atomic_size_t reserved;    // the addresses that the heap holds, as last seen
  atomic_size_t first_limit; // what `limit` was before Headroom first lowered it; 0 until then
  atomic_size_t ranges;      // how many equal ranges those are in
  hr_heap_watcher *_Atomic watcher;
} hr_heap_use;

extern hr_heap_use hr_heap;

// Records that `bytes` are allocated now, or about to be.
void hr_heap_note_peak(size_t bytes);

// From now on the limit is not lowered below `limit`, whatever the options say.
void hr_heap_raise_floor(size_t limit);

// What each range must lose for the limit to be `limit` or less.
size_t hr_heap_bytes_above(size_t limit);

// The least limit: the largest of the option, twice the peak, and what it was raised to.
size_t hr_heap_floor(void);
