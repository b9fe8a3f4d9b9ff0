#include "governor/fork.h"

#include "governor/creator.h"
#include "governor/dead_stacks.h"
#include "governor/reserve.h"
#include "governor/resize.h"
#include "governor/state.h"
#include "os/sys.h"

atomic_int hr_forks_under_way;

static void before_fork(void) { hr_forks_under_way++; }

static void in_parent(void) { hr_forks_under_way--; }

bool hr_fork_watch(void) { return pthread_atfork(before_fork, in_parent, hr_fork_notice) == 0; }

// Every thread but `self` is gone.
static void orphan_others(hr_thread *self) {
  hr_dead_stacks_forget();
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
    hr_settle(thread);
  }
}

void hr_fork_notice(void) {
  int pid = (int)hr_syscall(SYS_getpid);
  if (pid < 0 || hr_governor.pid == pid || hr_governor.pid == 0) return;
  hr_governor.pid = pid;
  hr_forks_under_way = 0;
  // With no thread on record there is nothing to mend, and a fork stays as cheap as it was.
  bool interrupted = hr_governor.lock.word != 0;
  if (!interrupted && hr_thread_next(NULL) == NULL) return;

  hr_governor.lock = (hr_lock){0};
  if (interrupted) { // a leak is safe, and unmapping a range twice is not
    hr_stack_abandon_pool();
    hr_reserve_abandon();
    hr_creators_forget();
  }
  for (size_t i = 0; i < hr_family_count; i++) hr_family_clear(&hr_families[i]);
  hr_threads_rebuild();
  hr_thread *self = hr_thread_find(pthread_self());
  if (self != NULL && self == hr_being_trimmed) hr_stack_reopen(&self->stack);
  hr_being_trimmed = NULL;
  bool pressure = hr_governor.pressure;
  hr_governor.pressure = false; // so that nothing regrows while the counts are incomplete
  orphan_others(self);
  hr_governor.pressure = pressure;
}
