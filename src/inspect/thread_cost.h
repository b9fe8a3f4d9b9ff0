// What one more thread would take, judged from the threads that a process has.
#pragma once

#include "inspect/snapshot.h"

#define HR_ARENA_SIZE ((hr_word)64 << 20) // of 64-bit glibc's malloc

typedef struct {
  const hr_thread_family *like; // the family that it is judged from; NULL for libc's defaults
  hr_word stack;                // with its guard
  hr_word other_bytes;          // of addresses, besides the stack and an arena
  uint32_t mappings, descriptors;
  uint32_t side_mappings_in_holes; // so many new threads need one mapping fewer
  uint32_t arenas, arena_limit;    // 64-bit glibc's, without the main one
  uint32_t new_arenas;             // so many new threads would each reserve an arena
  hr_word stacks_that_fit;         // in the free ranges, one by one
  hr_word too_small_free;          // free bytes that no such stack can use
} hr_thread_cost;

// `stack_limit` is the soft RLIMIT_STACK, and `descriptors` the number that are open.
void hr_thread_cost_estimate(hr_snapshot *snapshot, hr_word stack_limit, hr_word descriptors,
                             hr_thread_cost *cost);

// Counts `side_mappings_in_holes` again, with the holes that new arenas will leave. It needs 24 KB
// of stack, so it is for looking in from outside.
void hr_thread_cost_refine(hr_snapshot *snapshot, hr_word mappings_left, hr_thread_cost *cost);

// Changes the stack size in `cost`, and what depends on it.
void hr_thread_cost_resize(hr_snapshot *snapshot, hr_word stack, hr_thread_cost *cost);
