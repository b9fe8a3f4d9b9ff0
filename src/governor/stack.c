#include "governor/stack.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "os/libc.h"
#include "os/pages.h"

#define LEAST_GUARD (16 * HR_KB)
#define MOST_GUARD (64 * HR_KB)
#define HUGE_PAGE (2 * HR_MB)
// No more than libc would keep, where it keeps any.
#define POOL_BYTES (HR_LIBC_STACK_CACHE > 0 ? HR_LIBC_STACK_CACHE : 4 * HR_MB + 256 * HR_KB)
enum { POOL_STACKS = 16 };

typedef struct {
  hr_stack stack;
  bool of_runtime;
} pooled;

static struct {
  pooled stacks[POOL_STACKS]; // the oldest first
  size_t count, bytes;
} pool;

static atomic_int usable_access = PROT_READ | PROT_WRITE;

size_t hr_stack_guard_for(size_t span) {
  size_t quarter = hr_page_down(span / 4);
  return hr_page_up(quarter < LEAST_GUARD  ? LEAST_GUARD
                    : quarter > MOST_GUARD ? MOST_GUARD
                                           : quarter);
}

size_t hr_stack_span_for(size_t usable) {
  size_t span = hr_page_up(usable + LEAST_GUARD);
  while (span - hr_stack_guard_for(span) < usable) span += hr_page_size();
  return span;
}

int hr_stack_access(void) { return usable_access; }

void hr_stack_allow_execution(void) {
  usable_access |= PROT_EXEC;
  hr_stack_empty_pool();
}

static size_t extent(const hr_stack *stack) { return stack->spare + hr_stack_span(stack); }

static hr_stack take_from_pool(size_t index) {
  hr_stack stack = pool.stacks[index].stack;
  pool.count--;
  pool.bytes -= extent(&stack);
  memmove(&pool.stacks[index], &pool.stacks[index + 1], (pool.count - index) * sizeof(pooled));
  return stack;
}

bool hr_stack_get(hr_stack *stack, size_t span, size_t guard, size_t spare, bool of_runtime) {
  for (size_t i = pool.count; i-- > 0;) {
    const hr_stack *dead = &pool.stacks[i].stack;
    if (hr_stack_span(dead) == span && dead->limit - dead->low == guard && dead->spare == spare &&
        pool.stacks[i].of_runtime == of_runtime) {
      *stack = take_from_pool(i);
      return true;
    }
  }
  uintptr_t start = hr_pages_reserve(spare + span);
  if (start == 0) return false;
  hr_stack fresh = {start + spare, start + spare + guard, start + spare + span, spare};
  // One huge page would make a stack that is barely used look deep.
  if (span > HUGE_PAGE) hr_pages_advise(start, spare + span, MADV_NOHUGEPAGE);
  if (!hr_pages_protect(fresh.limit, span - guard, usable_access)) {
    hr_stack_unmap(&fresh);
    return false;
  }
  *stack = fresh;
  return true;
}

void hr_stack_unmap(hr_stack *stack) {
  hr_stack dead = *stack;
  *stack = (hr_stack){0};
  if (dead.high != 0) hr_pages_unmap(dead.low - dead.spare, extent(&dead));
}

static void unmap_oldest(void) {
  hr_stack oldest = take_from_pool(0);
  hr_stack_unmap(&oldest);
}

void hr_stack_recycle(hr_stack *stack, bool reprotect, bool of_runtime) {
  if (stack->high == 0 || extent(stack) > POOL_BYTES ||
      (reprotect && !hr_pages_protect(stack->limit, stack->high - stack->limit, usable_access))) {
    hr_stack_unmap(stack);
    return;
  }
#if defined(__ANDROID__) // bionic 6 expects its thread block to be zeroed
  memset((void *)(stack->high - 4 * HR_KB), 0, 4 * HR_KB);
#endif
  while (pool.count == POOL_STACKS || pool.bytes + extent(stack) > POOL_BYTES) unmap_oldest();
  pool.stacks[pool.count++] = (pooled){*stack, of_runtime};
  pool.bytes += extent(stack);
  *stack = (hr_stack){0};
}

size_t hr_stack_empty_pool(void) {
  size_t bytes = pool.bytes;
  while (pool.count > 0) unmap_oldest();
  return bytes;
}

void hr_stack_abandon_pool(void) { pool.count = pool.bytes = 0; }

size_t hr_stack_drop_spare(hr_stack *stack) {
  size_t spare = stack->spare;
  stack->spare = 0;
  if (spare != 0 && !hr_pages_unmap(stack->low - spare, spare)) stack->spare = spare;
  return spare - stack->spare;
}

bool hr_stack_close_below(const hr_stack *stack, uintptr_t limit) {
  return hr_pages_protect(stack->limit, limit - stack->limit, PROT_NONE);
}

void hr_stack_reopen(const hr_stack *stack) {
  hr_pages_protect(stack->limit, stack->high - stack->limit, usable_access);
}

void hr_stack_cut(hr_stack *stack, uintptr_t low, uintptr_t limit) {
  size_t freed = low - stack->low;
  stack->limit = limit;
  stack->low = low;
  atomic_thread_fence(memory_order_release);
  stack->spare += freed;
  hr_stack_drop_spare(stack);
}

bool hr_stack_grow(hr_stack *stack, uintptr_t low, uintptr_t limit) {
  uintptr_t held = stack->low - stack->spare;
  if (low < held && !hr_pages_reserve_at(low, held - low)) return false;
  if (!hr_pages_protect(limit, stack->limit - limit, usable_access)) {
    if (low < held) hr_pages_unmap(low, held - low);
    return false;
  }
  stack->spare = low < held ? 0 : low - held;
  atomic_thread_fence(memory_order_release);
  stack->low = low;
  stack->limit = limit;
  return true;
}
