#include "governor/overflow_stack.h"

#if !defined(__ANDROID__)
#include <errno.h>

#include "governor/builtin_rules.h"
#include "governor/overflow_context.h"
#include "governor/overflow_slab.h"
#include "governor/overflow_wait.h"
#include "governor/state.h"
#include "os/sys.h"
#include "os/task.h"

// Only its owner can set a thread's signal stack, so it is sent this, which nothing else minds.
#define NUDGE SIGURG
#define PATIENCE (20 * HR_MILLISECOND)
#define NAP (HR_MILLISECOND / 50)
enum { MOST_NAPS = 4 };

static atomic_bool surveyed;
static atomic_bool share_is_too_small; // for a handler of the program's

// A share that has become too small is exchanged, or just taken away if addresses are short.
static bool allot(hr_thread *thread) {
  if (!share_is_too_small) return hr_slab_share(thread);
  bool has_share = hr_slab_is_shared(thread);
  return (has_share && hr_governor.pressure) || hr_slab_whole(thread) || has_share;
}

// Turns the signal stack that a thread has into the one that it should have.
static bool revise(hr_thread *self, stack_t *stack) {
  if (stack->ss_size != 0 && !hr_slab_is_share(self, stack->ss_sp)) return false;
  bool none = share_is_too_small && hr_slab_is_shared(self);
  *stack = none ? (stack_t){.ss_flags = SS_DISABLE} : hr_slab_stack(self);
  self->watch.given = true;
  return true;
}

void hr_signal_stack_take(hr_thread *self) {
  self->watch.wanted = false;
  if (self->watch.armed || hr_thread_runtime(self) != NULL || !allot(self)) return;
  stack_t stack = {0};
  self->watch.armed = hr_syscall(SYS_sigaltstack, NULL, &stack) == 0 &&
                      (!revise(self, &stack) || hr_syscall(SYS_sigaltstack, &stack, NULL) == 0);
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
  bool ours = revise(self, &context->uc_stack);
  // The return may be far off, and the program's handlers may run before it.
  if (ours && share_is_too_small) hr_syscall(SYS_sigaltstack, &context->uc_stack, NULL);
  self->watch.armed = true;
  // A wait with a time limit is not restarted after a handler, so the rest of it is done here.
  if ((long)HR_CONTEXT_RESULT(context) == -EINTR) {
    HR_CONTEXT_RESULT(context) =
        (__typeof__(HR_CONTEXT_RESULT(context)))hr_syscall(SYS_restart_syscall);
    if (ours) revise(self, &context->uc_stack); // no recall could reach it meanwhile
  }
}

// False if the program has a use of its own for the signal.
static bool claim_nudge(hr_sigaction *set_action) {
  struct sigaction action;
  if (set_action(NUDGE, NULL, &action) != 0) return false;
  if (action.sa_sigaction == on_nudge) return true;
  if (action.sa_handler != SIG_DFL) return false;
  action = (struct sigaction){.sa_sigaction = on_nudge, .sa_flags = SA_SIGINFO | SA_RESTART};
  return set_action(NUDGE, &action, NULL) == 0;
}

// A thread that is ending may have lost its key, and then cannot answer.
static bool can_answer(const hr_thread *thread) {
  return thread->state == HR_THREAD_RUNNING && !thread->ending;
}

// Its wait is looked at last, to leave it the least time to move on to another kind. A whole slab
// is too large to map in vain, so for that it is looked at first too.
static void nudge(hr_thread *thread) {
  thread->watch.wanted = can_answer(thread) && !thread->watch.armed &&
                         !hr_task_blocks(thread->tid, NUDGE) &&
                         (!share_is_too_small || hr_task_can_resume(thread->tid)) &&
                         allot(thread) && hr_task_can_resume(thread->tid) &&
                         hr_syscall(SYS_tgkill, hr_governor.pid, thread->tid, NUDGE) == 0;
}

// Until it is back in its wait it would look busy, and could not be trimmed again.
static void await_return(const hr_thread *thread, uint64_t deadline) {
  for (int naps = 0; naps < MOST_NAPS && hr_sys_now() < deadline; naps += thread->watch.armed) {
    if (!can_answer(thread) || (thread->watch.armed && hr_task_waiting_sp(thread->tid) != 0))
      return;
    hr_sleep(NAP);
  }
}

static void hand_out(bool may_nudge, uint64_t patience) {
  uintptr_t lowest = UINTPTR_MAX;
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (thread->watch.wanted && thread->stack.low < lowest) lowest = thread->stack.low;
  }
  if (lowest != UINTPTR_MAX) hr_slabs_pack_below(lowest);
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (!thread->watch.wanted) continue;
    thread->watch.wanted = false;
    if (thread == hr_thread_self()) {
      hr_signal_stack_take(thread);
    } else if (may_nudge) {
      nudge(thread);
    }
  }
  uint64_t deadline = hr_sys_now() + patience;
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (thread->watch.wanted) await_return(thread, deadline);
    if (thread->watch.armed && !thread->watch.given) hr_slab_leave(thread); // it has its own
    thread->watch.wanted = false;
  }
}

void hr_signal_stacks_hand_out(void) {
  bool may_nudge = claim_nudge(sigaction);
  if (!hr_try_enter(HR_SECOND)) return;
  hand_out(may_nudge, PATIENCE);
  hr_leave();
}

static void recall_shares(hr_sigaction *set_action) {
  if (!hr_try_enter(HR_SECOND)) return;
  bool any = false;
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (!hr_thread_alive(thread) || !hr_slab_is_shared(thread)) continue;
    thread->watch.armed = false;
    any = thread->watch.wanted = true;
  }
  hr_leave();
  if (!any) return;
  bool may_nudge = claim_nudge(set_action);
  if (!hr_try_enter(HR_SECOND)) return;
  hand_out(may_nudge, HR_SECOND);
  hr_leave();
}

static bool asks_for_signal_stack(const struct sigaction *action) {
  return action != NULL && (action->sa_flags & SA_ONSTACK) && action->sa_handler != SIG_DFL &&
         action->sa_handler != SIG_IGN;
}

static bool may_outgrow_share(const struct sigaction *action) {
  uintptr_t handler = (uintptr_t)action->sa_handler;
  return !hr_object_holds_both(handler, (uintptr_t)on_nudge) &&
         !hr_builtin_handler_is_shallow(handler);
}

void hr_signal_stacks_note_handler(const struct sigaction *action, hr_sigaction *next) {
  if (!surveyed || share_is_too_small || !asks_for_signal_stack(action)) return;
  if (hr_syscall(SYS_getpid) != hr_governor.pid) return; // a child of vfork shares these flags
  int saved_errno = errno;
  if (may_outgrow_share(action) && !atomic_exchange(&share_is_too_small, true)) recall_shares(next);
  errno = saved_errno;
}

void hr_signal_stacks_survey_handlers(void) {
  surveyed = true;
  struct sigaction action;
  for (int signal = 1; signal < NSIG; signal++) {
    if (sigaction(signal, NULL, &action) == 0) hr_signal_stacks_note_handler(&action, sigaction);
  }
}
#endif
