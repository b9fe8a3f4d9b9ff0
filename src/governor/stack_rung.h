// The rung that trims waiting threads' stacks: which threads, and how far.
//
// The largest family gives first, by halves: no member loses a second half while another that is
// waiting still has its first. Each function passes over families of fewer than `least_members`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The most that trims could ever free, as far as is known without looking at any thread.
uint64_t hr_stacks_upper_bound(void);

// The same, counting what has been trimmed already.
uint64_t hr_stacks_capacity(void);

// Whether trims could free `bytes` in all just now. It trims nothing.
bool hr_stacks_can_free(uint64_t bytes, size_t least_members);

// Trims until `bytes` are freed in all, or nothing is left. Returns what was freed.
uint64_t hr_stacks_free(uint64_t bytes, size_t least_members);

// Makes one free range of `bytes` by trimming one stack. With `widen`, a free range that already
// lies below the stack may be part of it.
bool hr_stacks_free_range(size_t bytes, size_t least_members, bool widen);

// Lets threads that were busy be tried again at once. False if there are none.
bool hr_stacks_retry_busy(void);
