#include "governor/lifecycle.h"

#include <sys/mman.h>

#include "governor/dead_stacks.h"
#include "governor/fork.h"
#include "governor/pressure.h"
#include "governor/profile_hooks.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/sys.h"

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
  hr_settle(thread);
  hr_leave();
}

void hr_thread_stillborn(hr_thread *thread, bool counted) {
  hr_enter();
  if (counted) hr_thread_uncount(thread);
  thread->state = HR_THREAD_EXITED;
  hr_release(thread);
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
    hr_settle(self);
  }
  hr_leave();
  if (will_see_exit) hr_learn_thread_began(self, newborn);
  return argument;
}

// musl 1.2.3 runs destructors on a misaligned stack after an asynchronous cancellation.
#if (defined(__x86_64__) || defined(__i386__)) && !defined(__GLIBC__) && !defined(__ANDROID__)
__attribute__((force_align_arg_pointer))
#endif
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
  hr_settle(self);
  hr_pressure_relax(0);
  hr_leave();
  // As glibc does for its own: the pages go back now, though the addresses stay.
  uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
  if (touched && sp > stack.limit + HR_LAST_FRAMES && sp < stack.high) {
    hr_pages_advise(stack.limit, hr_page_down(sp - HR_LAST_FRAMES - stack.limit), MADV_DONTNEED);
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
    hr_settle(thread);
    if (!joined) hr_reap_some();
  }
  hr_leave();
}

void hr_thread_joined(hr_ticket ticket) { let_go_of(ticket, true); }

void hr_thread_detached(hr_ticket ticket) { let_go_of(ticket, false); }
