#include "governor/lifecycle.h"

#include <sys/mman.h>

#include "governor/fork.h"
#include "governor/pressure.h"
#include "governor/profile_hooks.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/sys.h"
#include "os/task.h"

// An exiting thread still needs this much below its stack pointer, and a dead one below its TLS.
#define LAST_FRAMES (16 * HR_KB)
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

static void release(hr_thread *thread) {
  hr_stack stack = thread->stack;
  uintptr_t freed_end = stack.high;
  thread->stack = (hr_stack){0};
  // A pooled stack could stand where a trimmed one wants to regrow.
  if (thread->resized || hr_governor.pressure || hr_threads.shrunk > 0 || !hr_governor.active ||
      (stack.high != 0 && limit_is_near())) {
    hr_stack_unmap(&stack);
  } else {
    hr_stack_recycle(&stack, thread->told);
  }
  hr_thread_delete(thread);
  hr_learn_released(thread);
  hr_pressure_relax(freed_end);
}

// Moves a thread on after any change to its flags.
static void settle(hr_thread *thread) {
  if (thread->creating || hr_thread_alive(thread)) return;
  bool has_stack = thread->stack.high != 0;
  if (thread->joined || (thread->detached && !has_stack)) {
    release(thread);
  } else if (has_stack) {
    hr_list_move(&thread->link, thread->detached ? &dying : &unjoined);
  }
}

static void mark_exited(hr_thread *thread) {
  hr_thread_uncount(thread);
  thread->state = HR_THREAD_EXITED;
  thread->family->unjoined += !thread->detached;
  hr_watch_members(thread->family);
}

void hr_thread_created(hr_thread *thread, pthread_t handle) {
  hr_enter();
  hr_thread_index(thread, handle);
  thread->creating = false;
  if (thread->family != NULL) {
    thread->family->created++;
    size_t created = atomic_load_explicit(&hr_threads_created, memory_order_relaxed);
    atomic_store_explicit(&hr_threads_created, created + 1, memory_order_relaxed);
    hr_watch_birth(thread->family);
  }
  settle(thread);
  hr_leave();
}

void hr_thread_stillborn(hr_thread *thread, bool counted) {
  hr_enter();
  if (counted) hr_thread_uncount(thread);
  thread->state = HR_THREAD_EXITED;
  release(thread);
  hr_leave();
}

void *hr_thread_begin(hr_thread *self) {
  void *argument = self->argument;
  int tid = (int)hr_syscall(SYS_gettid);
  bool will_see_exit = pthread_setspecific(hr_governor.key, self) == 0;
  hr_enter();
  self->tid = tid;
  self->state = HR_THREAD_RUNNING;
  hr_thread_index(self, pthread_self());
  size_t overhead = self->stack.high - (uintptr_t)__builtin_frame_address(0);
  if (self->stack.high != 0 && overhead > hr_governor.top_overhead) {
    hr_governor.top_overhead = overhead;
  }
  hr_newborn newborn = hr_learn_thread_beginning(self);
  if (!will_see_exit) { // then it is never trimmed, and the kernel says when it has gone
    mark_exited(self);
    settle(self);
  }
  hr_leave();
  if (will_see_exit) hr_learn_thread_began(self, newborn);
  return argument;
}

void hr_thread_end(void *record) {
  hr_thread *self = record;
#if !defined(__ANDROID__)
  pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, NULL); // or it could be cancelled holding the lock
#endif
  // Other keys' destructors go first, however long they take, so that this thread is gone soon
  // after.
  if (!self->ending) {
    self->ending = true;
    if (pthread_setspecific(hr_governor.key, self) == 0) return;
  }
  bool touched = hr_learn_thread_ending(self);
  hr_enter();
  hr_stack stack = self->stack;
  mark_exited(self);
  hr_reap_some();
  settle(self);
  hr_pressure_relax(0);
  hr_leave();
  // As glibc does for its own: the pages go back now, though the addresses stay.
  uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
  if (touched && sp > stack.limit + LAST_FRAMES && sp < stack.high) {
    hr_pages_advise(stack.limit, hr_page_down(sp - LAST_FRAMES - stack.limit), MADV_DONTNEED);
  }
}

hr_ticket hr_thread_ticket(pthread_t handle) {
  hr_ticket ticket = {0};
  if (hr_governor.pid == 0) return ticket;
  if (hr_forks_under_way != 0) hr_fork_notice();
  hr_enter();
  hr_thread *thread = hr_thread_find(handle);
  if (thread) ticket = (hr_ticket){thread, thread->serial, thread->state == HR_THREAD_ORPHAN};
  hr_leave();
  return ticket;
}

hr_thread *hr_ticket_thread(hr_ticket ticket) {
  hr_thread *thread = ticket.thread;
  return thread && thread->serial == ticket.serial && thread->state != HR_THREAD_UNUSED ? thread
                                                                                        : NULL;
}

static void let_go_of(hr_ticket ticket, bool joined) {
  if (ticket.thread == NULL) return;
  hr_enter();
  hr_thread *thread = hr_ticket_thread(ticket);
  if (thread != NULL && !thread->detached && !thread->joined) {
    if (joined && hr_thread_alive(thread)) mark_exited(thread); // it left by a bare system call
    if (thread->state == HR_THREAD_EXITED) thread->family->unjoined--;
    thread->joined = joined;
    thread->detached = !joined;
    settle(thread);
    if (!joined) hr_reap_some();
  }
  hr_leave();
}

void hr_thread_joined(hr_ticket ticket) { let_go_of(ticket, true); }

void hr_thread_detached(hr_ticket ticket) { let_go_of(ticket, false); }

// Orphans are left until addresses run out: the child may still read what was on their stacks.
static size_t reap(size_t most_misses, bool orphans_too) {
  size_t freed = 0;
  hr_link missed;
  hr_list_init(&missed);
  while (!hr_list_empty(&dying) && most_misses > 0) {
    hr_thread *thread = (hr_thread *)dying.next;
    if ((orphans_too || thread->state != HR_THREAD_ORPHAN) && is_gone(thread)) {
      freed += hr_stack_span(&thread->stack);
      release(thread);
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
  size_t freed = 0, kept = hr_page_up(hr_governor.top_overhead + LAST_FRAMES);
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

void hr_threads_orphan(hr_thread *self) {
  hr_list_init(&dying);
  hr_list_init(&unjoined);
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    hr_family *family = thread->family;
    thread->family = NULL;
    thread->creating = false;
    if (thread == self) {
      thread->tid = (int)hr_syscall(SYS_gettid);
      hr_thread_set_family(thread, family);
      if (hr_thread_alive(thread)) {
        hr_thread_count(thread);
        continue;
      }
      family->unjoined += !thread->detached;
    } else if (thread->stack.high == 0) {
      hr_thread_delete(thread);
      continue;
    } else {
      thread->state = HR_THREAD_ORPHAN;
      thread->resized = true;
      thread->detached = thread->detached || thread->joined || !thread->indexed;
      thread->joined = false;
    }
    settle(thread);
  }
}
