#include "governor/overflow_stack.h"

#if !defined(__ANDROID__)
#include <errno.h>
#include <sys/mman.h>

#include "governor/overflow_context.h"
#include "governor/overflow_wait.h"
#include "governor/pressure.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/sys.h"
#include "os/task.h"

// A slab is 128K with its guard, the size of the holes that trims leave. A handler that outgrows
// its slot runs on into the idle ones below.
#define SLOT_SIZE (15 * HR_KB)
enum { SLOTS = 8, ALL_TAKEN = (1 << SLOTS) - 1, MOST_HINTS = 4096 };

typedef struct hr_signal_slab {
  char slots[SLOTS][SLOT_SIZE];
  unsigned taken; // a bit for each slot
} slab;

// Only its owner can set a thread's signal stack, so it is sent this, which nothing else minds.
#define NUDGE SIGURG
#define PATIENCE (20 * HR_MILLISECOND)
#define NAP (HR_MILLISECOND / 50)
enum { MOST_NAPS = 4 };

static slab *open_slab; // the next slot comes from here
static uintptr_t packed_from;

static size_t slab_size(void) { return hr_page_size() + hr_page_up(sizeof(slab)); }

// Left to itself the kernel would put it just under the oldest trimmed stack, which could then not
// regrow. In a space that is really full it has to be under some stack, so slabs are packed under
// the lowest, which is usually the youngest.
static uintptr_t reserve_out_of_the_way(void) {
  static size_t slabs;
  size_t size = slab_size();
  uintptr_t far = hr_page_down((uintptr_t)&slabs / 2) + slabs++ % MOST_HINTS * size;
  if (hr_pages_reserve_at(far, size)) return far;
  if (packed_from > size && hr_pages_reserve_at(packed_from - size, size))
    return packed_from -= size;
  packed_from = 0;
  return hr_pages_reserve(size);
}

static slab *map_slab(void) {
  uintptr_t start = reserve_out_of_the_way(), usable = start + hr_page_size();
  if (start == 0) return NULL;
  if (hr_pages_protect(usable, hr_page_up(sizeof(slab)), PROT_READ | PROT_WRITE)) {
    return (slab *)usable;
  }
  hr_pages_unmap(start, slab_size());
  return NULL;
}

static void unmap_slab(slab *empty) {
  uintptr_t start = (uintptr_t)empty - hr_page_size();
  hr_pages_unmap(start, slab_size());
  hr_pressure_relax(start + slab_size());
}

static bool allot(hr_thread *thread) {
  if (thread->watch.slot != 0) return true;
  if (open_slab == NULL || open_slab->taken == ALL_TAKEN) open_slab = map_slab();
  if (open_slab == NULL) return false;
  uint8_t slot = SLOTS - 1;
  while (open_slab->taken >> slot & 1) slot--;
  open_slab->taken |= 1U << slot;
  thread->watch.slab = open_slab;
  thread->watch.slot = slot + 1;
  return true;
}

void hr_signal_stack_free(hr_thread *thread) {
  if (thread->watch.slot == 0) return;
  slab *owner = thread->watch.slab;
  owner->taken &= ~(1U << (thread->watch.slot - 1));
  thread->watch.slot = 0;
  if (open_slab == NULL || open_slab->taken == ALL_TAKEN) open_slab = owner;
  // One is kept for the next thread of a fixed size.
  if (owner->taken != 0 || (owner == open_slab && !thread->resized)) return;
  if (owner == open_slab) open_slab = NULL;
  unmap_slab(owner);
}

static stack_t stack_of(const hr_thread *thread) {
  return (stack_t){.ss_sp = thread->watch.slab->slots[thread->watch.slot - 1],
                   .ss_size = SLOT_SIZE};
}

void hr_signal_stack_take(hr_thread *self) {
  self->watch.wanted = false;
  if (self->watch.armed || hr_thread_runtime(self) != NULL || !allot(self)) return;
  stack_t ours = stack_of(self), before = {.ss_flags = SS_DISABLE};
  self->watch.armed = hr_syscall(SYS_sigaltstack, &ours, &before) == 0;
  if (!(before.ss_flags & SS_DISABLE)) hr_syscall(SYS_sigaltstack, &before, NULL);
  // A fault that is blocked kills at once, and no handler sees it.
  uint64_t faults = UINT64_C(1) << (SIGSEGV - 1);
  hr_syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &faults, NULL, sizeof faults);
}

// The kernel takes the thread's signal stack from `context` when this returns.
static void on_nudge(int signal, siginfo_t *info, void *interrupted) {
  (void)signal, (void)info;
  ucontext_t *context = interrupted;
  hr_thread *self = hr_thread_self();
  if (self == NULL || self->watch.slot == 0 || self->watch.armed) return;
  self->watch.armed = true;
  if (context->uc_stack.ss_size == 0) context->uc_stack = stack_of(self);
  // A wait with a time limit is not restarted after a handler, so the rest of it is done here.
  if ((long)HR_CONTEXT_RESULT(context) == -EINTR) {
    HR_CONTEXT_RESULT(context) =
        (__typeof__(HR_CONTEXT_RESULT(context)))hr_syscall(SYS_restart_syscall);
  }
}

// False if the program has a use of its own for the signal.
static bool claim_nudge(void) {
  struct sigaction action;
  if (sigaction(NUDGE, NULL, &action) != 0) return false;
  if (action.sa_sigaction == on_nudge) return true;
  if (action.sa_handler != SIG_DFL) return false;
  action = (struct sigaction){.sa_sigaction = on_nudge, .sa_flags = SA_SIGINFO | SA_RESTART};
  return sigaction(NUDGE, &action, NULL) == 0;
}

// Its wait is looked at last, to leave it the least time to move on to another kind.
static void nudge(hr_thread *thread) {
  thread->watch.wanted = thread->state == HR_THREAD_RUNNING && !thread->watch.armed &&
                         !hr_task_blocks(thread->tid, NUDGE) && allot(thread) &&
                         hr_task_can_resume(thread->tid) &&
                         hr_syscall(SYS_tgkill, hr_governor.pid, thread->tid, NUDGE) == 0;
}

// Until it is back in its wait it would look busy, and could not be trimmed again.
static void await_return(const hr_thread *thread, uint64_t deadline) {
  for (int naps = 0; naps < MOST_NAPS && hr_sys_now() < deadline; naps += thread->watch.armed) {
    if (thread->watch.armed && hr_task_waiting_sp(thread->tid) != 0) return;
    hr_sleep(NAP);
  }
}

void hr_signal_stacks_hand_out(void) {
  bool may_nudge = claim_nudge();
  if (!hr_try_enter(HR_SECOND)) return;
  uintptr_t lowest = UINTPTR_MAX;
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (thread->watch.wanted && thread->stack.low < lowest) lowest = thread->stack.low;
  }
  if (packed_from == 0 && lowest != UINTPTR_MAX) packed_from = lowest;
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (!thread->watch.wanted) continue;
    thread->watch.wanted = false;
    if (thread == hr_thread_self()) {
      hr_signal_stack_take(thread);
    } else if (may_nudge) {
      nudge(thread);
    }
  }
  uint64_t deadline = hr_sys_now() + PATIENCE;
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (thread->watch.wanted) await_return(thread, deadline);
    thread->watch.wanted = false;
  }
  hr_leave();
}
#endif
