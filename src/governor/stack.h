// The stacks that the governor maps, and the pool of dead ones.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

//   low - spare     low       limit                    high
//        | spare    | guard   | usable, growing down   |
//
// Each change of shape keeps [low - spare, high) mapped at every instant, for a child of fork.
typedef struct {
  uintptr_t low, limit, high; // all 0 if there is no stack
  size_t spare;               // inaccessible, and held so that the stack can grow
} hr_stack;

static inline size_t hr_stack_span(const hr_stack *stack) { return stack->high - stack->low; }

// The guard of a stack that is smaller than was asked for: a quarter of it, from 16K to 64K.
size_t hr_stack_guard_for(size_t span);
// The least span that leaves `usable` bytes above such a guard.
size_t hr_stack_span_for(size_t usable);

// The protection of usable pages, and a switch that makes it executable for good.
int hr_stack_access(void);
void hr_stack_allow_execution(void);

// Takes a stack from the pool, or maps one. A runtime's threads reuse only each other's, since its
// own guard page is left protected for the next.
bool hr_stack_get(hr_stack *stack, size_t span, size_t guard, size_t spare, bool of_runtime);
// Puts a dead stack in the pool. `reprotect` says that any of its pages may have been protected.
void hr_stack_recycle(hr_stack *stack, bool reprotect, bool of_runtime);
void hr_stack_unmap(hr_stack *stack);

// Each returns the bytes that it freed.
size_t hr_stack_empty_pool(void);
size_t hr_stack_drop_spare(hr_stack *stack);
// Forgets the pool without unmapping it.
void hr_stack_abandon_pool(void);

// Shrinking has two steps, so that the owner can be checked in between. The first closes all that
// lies below `limit`, and can be undone. The second unmaps all that lies below `low`.
bool hr_stack_close_below(const hr_stack *stack, uintptr_t limit);
void hr_stack_reopen(const hr_stack *stack);
void hr_stack_cut(hr_stack *stack, uintptr_t low, uintptr_t limit);

// Grows downwards, if the range is spare or free. The pages below `limit` are the new guard.
bool hr_stack_grow(hr_stack *stack, uintptr_t low, uintptr_t limit);
