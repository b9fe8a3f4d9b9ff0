// This process's pages and address space. All of it is safe inside a failing call, as in sys.h.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HR_KB ((size_t)1 << 10)
#define HR_MB ((size_t)1 << 20)

size_t hr_page_size(void);
static inline size_t hr_page_down(size_t bytes) { return bytes & ~(hr_page_size() - 1); }
static inline size_t hr_page_up(size_t bytes) { return hr_page_down(bytes + hr_page_size() - 1); }

// Maps inaccessible pages anywhere. Returns 0 on failure.
uintptr_t hr_pages_reserve(size_t size);
// Maps zeroed, writable pages anywhere. Returns NULL on failure.
void *hr_pages_allocate(size_t size);
// As hr_pages_reserve(), at exactly `start`, if all of that range is free.
bool hr_pages_reserve_at(uintptr_t start, size_t size);
// `access` is as for mprotect.
bool hr_pages_protect(uintptr_t start, size_t size, int access);
bool hr_pages_unmap(uintptr_t start, size_t size);
// `advice` is as for madvise.
void hr_pages_advise(uintptr_t start, size_t size, int advice);

// The lowest page of [start, end) that has been touched: `end` if none has, and `start` if that
// cannot be told. A non-dumpable process cannot see pages that are swapped out.
uintptr_t hr_pages_lowest_touched(uintptr_t start, uintptr_t end);

// Copies memory that may be unmapped.
bool hr_pages_read(void *copy, uintptr_t start, size_t size);

typedef struct {
  uint64_t size; // the smaller of RLIMIT_AS and the addresses that exist
  uint64_t room; // what is not mapped of that, in ranges of any size
  bool limited;  // RLIMIT_AS is the smaller
} hr_space;

// Fills in all but `room`.
hr_space hr_space_bounds(void);
// False if /proc cannot be read.
bool hr_space_measure(hr_space *space);
