#include "governor/dead_stacks.h"

#include "governor/pressure.h"
#include "governor/profile_hooks.h"
#include "governor/state.h"
#include "os/sys.h"
#include "os/task.h"

#define AMPLE_ROOM (128 * HR_MB)
enum { MOST_MISSES = 2 };

static hr_link dying = {&dying, &dying};          // exited and detached
static hr_link unjoined = {&unjoined, &unjoined}; // exited and joinable, with a whole stack

static bool is_gone(const hr_thread *thread) {
  return thread->state == HR_THREAD_ORPHAN || hr_task_gone(hr_governor.pid, thread->tid);
}

// Near RLIMIT_AS, the pool would hold room from threads that libc starts for itself.
static bool limit_is_near(void) {
  static uint64_t valid_until;
  static bool near;
  static unsigned skips; // most processes have no limit, and asking each time would show
  if (skips > 0 && skips--) return false;
  hr_space space = hr_space_bounds();
  if (!space.limited) {
    skips = 15;
    return false;
  }
  if (hr_sys_now() >= valid_until) {
    near = !hr_space_measure(&space) || space.room < AMPLE_ROOM;
    valid_until = hr_sys_now() + HR_SECOND / 10;
  }
  return near;
}

void hr_release(hr_thread *thread) {
  hr_stack stack = thread->stack;
  uintptr_t freed_end = stack.high;
  thread->stack = (hr_stack){0};
  // A pooled stack could stand where a trimmed one wants to regrow.
  if (thread->resized || hr_governor.pressure || hr_threads.shrunk > 0 || !hr_governor.active ||
      (stack.high != 0 && limit_is_near())) {
    hr_stack_unmap(&stack);
  } else {
    hr_stack_recycle(&stack, thread->shown, thread->family->asked.of_runtime);
  }
  hr_thread_delete(thread);
  hr_learn_released(thread);
  hr_pressure_relax(freed_end);
}

void hr_settle(hr_thread *thread) {
  if (thread->creating || hr_thread_alive(thread)) return;
  bool has_stack = thread->stack.high != 0;
  if (thread->joined || (thread->detached && !has_stack)) {
    hr_release(thread);
  } else if (has_stack) {
    hr_list_move(&thread->link, thread->detached ? &dying : &unjoined);
  }
}

// Orphans are left until addresses run out: the child may still read what was on their stacks.
static size_t reap(size_t most_misses, bool orphans_too) {
  size_t freed = 0;
  hr_link missed;
  hr_list_init(&missed);
  while (!hr_list_empty(&dying) && most_misses > 0) {
    hr_thread *thread = (hr_thread *)dying.next;
    if ((orphans_too || thread->state != HR_THREAD_ORPHAN) && is_gone(thread)) {
      freed += hr_stack_span(&thread->stack);
      hr_release(thread);
    } else {
      hr_list_move(&thread->link, &missed);
      most_misses--;
    }
  }
  hr_list_move_all(&missed, &dying);
  return freed;
}

void hr_reap_some(void) { reap(MOST_MISSES, false); }

// A join reads libc's thread block at the top of the stack, and nothing below it.
static size_t cut_unjoined(void) {
  size_t freed = 0, kept = hr_page_up(hr_governor.top_overhead + HR_LAST_FRAMES);
  for (hr_link *link = unjoined.next, *next; link != &unjoined; link = next) {
    next = link->next;
    hr_thread *thread = (hr_thread *)link;
    if (!is_gone(thread)) continue;
    hr_list_remove(link);
    hr_stack *stack = &thread->stack;
    if (stack->high - stack->limit <= kept) continue;
    freed += hr_stack_span(stack) - kept;
    hr_stack_cut(stack, stack->high - kept, stack->high - kept);
    thread->resized = true;
  }
  return freed;
}

static size_t drop_spares(void) {
  size_t freed = 0;
  for (hr_thread *thread = NULL; hr_threads.with_spare > 0 && (thread = hr_thread_next(thread));) {
    if (!hr_thread_alive(thread) || thread->stack.spare == 0) continue;
    hr_thread_uncount(thread);
    freed += hr_stack_drop_spare(&thread->stack);
    hr_thread_count(thread);
  }
  return freed;
}

size_t hr_release_unused_stacks(void) {
  size_t reaped = reap(SIZE_MAX, false), pooled = hr_stack_empty_pool();
  return (reaped > pooled ? reaped : pooled) + drop_spares();
}

static uint64_t spans_in(const hr_link *list) {
  uint64_t bytes = 0;
  for (const hr_link *link = list->next; link != list; link = link->next) {
    bytes += hr_stack_span(&((const hr_thread *)link)->stack);
  }
  return bytes;
}

size_t hr_release_lost_stacks(uint64_t least) {
  if (least != 0 && spans_in(&dying) + spans_in(&unjoined) < least) return 0;
  return reap(SIZE_MAX, true) + cut_unjoined();
}

void hr_dead_stacks_forget(void) {
  hr_list_init(&dying);
  hr_list_init(&unjoined);
}
