#include "governor/resize.h"

#include "governor/park.h"
#include "governor/profile_hooks.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/task.h"

// Below the stack pointer of a waiting native thread: for a signal handler, and the next few calls.
#define NATIVE_MARGIN (32 * HR_KB)

hr_thread *hr_being_trimmed;

// A thread that has not started, or not read its bounds, has left its runtime nothing to rewrite.
static const hr_runtime *keeper_of_bounds(const hr_thread *thread) {
  return thread->told ? hr_thread_runtime(thread) : NULL;
}

static uintptr_t native_sp(const hr_thread *thread) {
  // A starting thread cannot get far: it needs the lock first.
  if (thread->state == HR_THREAD_STARTING) return thread->stack.high - hr_governor.top_overhead;
  // Its runtime may have read its bounds all the same, if another hooker has taken that slot.
  if (hr_thread_runtime(thread) != NULL) return 0;
  if (thread == hr_thread_self()) return (uintptr_t)__builtin_frame_address(0);
  return hr_task_waiting_sp(thread->tid);
}

static void let_go(hr_thread *thread) {
  if (keeper_of_bounds(thread)) hr_park_release(thread);
}

// Returns a waiting thread's stack pointer, and then let_go() must follow; or 0. Only a runtime's
// thread is really held: a native one may wake at any time.
static uintptr_t hold(hr_thread *thread) {
  const hr_runtime *runtime = keeper_of_bounds(thread);
  if (runtime != NULL && !hr_park_claim(thread)) return 0;
  uintptr_t sp = runtime ? thread->parked_sp : native_sp(thread);
  if (sp > thread->stack.limit && sp < thread->stack.high &&
      (runtime == NULL || runtime->holds(thread->argument, hr_thread_bounds(thread)))) {
    return sp;
  }
  let_go(thread);
  return 0;
}

// The stack pointer alone is not enough: it may be in a coroutine's stack, inside a live frame.
static void note_use(hr_thread *thread, uintptr_t sp) {
  const hr_runtime *runtime = hr_thread_runtime(thread);
  const hr_stack *stack = &thread->stack;
  uintptr_t deepest = hr_pages_lowest_touched(stack->limit, hr_page_down(sp));
  size_t margin = runtime ? runtime->margin : NATIVE_MARGIN;
  hr_family_note_use(thread->family, stack->high - deepest, stack->high - sp + margin);
}

bool hr_examine(hr_thread *thread) {
  uintptr_t sp = hold(thread);
  if (sp == 0) return false;
  note_use(thread, sp);
  let_go(thread);
  return true;
}

static bool close_native(hr_thread *thread, uintptr_t limit) {
  const hr_stack *stack = &thread->stack;
  hr_being_trimmed = thread;
  bool closed = hr_stack_close_below(stack, limit);
  uintptr_t sp = closed ? native_sp(thread) : 0;
  closed = sp > limit && sp < stack->high && hr_pages_lowest_touched(stack->limit, limit) == limit;
  if (!closed) hr_stack_reopen(stack);
  return closed;
}

static bool close_with_runtime(hr_thread *thread, uintptr_t limit, size_t told_guard) {
  const hr_runtime *runtime = keeper_of_bounds(thread);
  hr_bounds from = hr_thread_bounds(thread);
  hr_bounds to = hr_libc_bounds(limit, thread->stack.high, told_guard);
  if (!runtime->move(thread->argument, from, to, hr_stack_access())) return false;
  if (hr_stack_close_below(&thread->stack, limit)) return true;
  runtime->move(thread->argument, to, from, hr_stack_access());
  return false;
}

static bool cut_to(hr_thread *thread, size_t span) {
  uintptr_t low = thread->stack.high - span, limit = low + hr_family_guard(thread->family, span);
  size_t told_guard = hr_thread_guard_to_tell(thread, span);
  bool closed = limit > thread->stack.limit &&
                (keeper_of_bounds(thread) ? close_with_runtime(thread, limit, told_guard)
                                          : close_native(thread, limit));
  if (closed) {
    hr_thread_uncount(thread);
    hr_stack_cut(&thread->stack, low, limit);
    thread->told_guard = told_guard;
    thread->resized = true;
    thread->family->trims++;
    hr_learn_trimmed(thread);
    hr_thread_count(thread);
  }
  hr_being_trimmed = NULL;
  return closed;
}

size_t hr_trim(hr_thread *thread, size_t span, size_t least) {
  uintptr_t sp = hold(thread);
  if (sp == 0) return 0;
  note_use(thread, sp);
  const hr_family *family = thread->family;
  size_t before = hr_stack_span(&thread->stack), floor = hr_family_floor(family);
  if (span < floor) span = floor;
  bool cut = span < before && before - span >= least &&
             span - hr_family_guard(family, span) >= family->needs && cut_to(thread, span);
  let_go(thread);
  return cut ? before - span : 0;
}

static bool grow_to(hr_thread *thread, size_t span) {
  hr_stack *stack = &thread->stack;
  if (span >= stack->high) return false;
  uintptr_t low = stack->high - span, limit = low + hr_family_guard(thread->family, span);
  hr_bounds from = hr_thread_bounds(thread);
  hr_thread_uncount(thread);
  hr_stack before = *stack;
  bool grown = limit < stack->limit && hr_stack_grow(stack, low, limit);
  if (grown) {
    const hr_runtime *runtime = keeper_of_bounds(thread);
    size_t told_guard = hr_thread_guard_to_tell(thread, span);
    hr_bounds to = hr_libc_bounds(limit, stack->high, told_guard);
    if (runtime == NULL || runtime->move(thread->argument, from, to, hr_stack_access())) {
      thread->told_guard = told_guard;
    } else if (hr_stack_close_below(stack, before.limit)) {
      hr_stack_cut(stack, before.low, before.limit);
    }
    thread->resized = true;
  }
  hr_thread_count(thread);
  return grown;
}

void hr_regrow(hr_thread *thread) {
  size_t span = thread->family->policy.span, now = hr_stack_span(&thread->stack);
  if (now == 0 || now >= span || thread->pinned) return;
  if (keeper_of_bounds(thread) && hold(thread) == 0) {
    thread->regrow_when_parked = true;
    return;
  }
  while (span > now && !grow_to(thread, span)) span = hr_page_down(span / 2);
  let_go(thread);
}
