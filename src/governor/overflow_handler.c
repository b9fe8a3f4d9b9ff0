#include "governor/overflow_handler.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "governor/backoff.h"
#include "governor/overflow.h"
#include "governor/overflow_context.h"
#include "governor/overflow_stack.h"
#include "os/sys.h"

typedef void handler(int, siginfo_t *, void *);

// A handler that is installed over ours may pass faults back to it. So each time that we get in
// front again it is with another entry point, which has a successor of its own, and no loop can
// form.
enum { LAYERS = 4 };
static const unsigned char signals[] = {SIGSEGV, SIGABRT, SIGBUS, SIGILL};
static struct sigaction successors[LAYERS][sizeof signals];
static handler enter_0, enter_1, enter_2, enter_3;
static handler *const entries[LAYERS] = {enter_0, enter_1, enter_2, enter_3};

// Android's crash dumper returns with libsigchain's view unchanged, so it would seem to mend.
#if defined(__ANDROID__)
#define MAY_TAKE_BACK false
#else
#define MAY_TAKE_BACK true
#endif

static void die(int signal, siginfo_t *info) {
  enum { AS_SHELLS_REPORT = 128 };
  struct sigaction standard = {.sa_handler = SIG_DFL};
  // A sandbox that was entered after this handler was set may forbid that. The signal would loop.
  if (sigaction(signal, &standard, NULL) != 0) _exit(AS_SHELLS_REPORT + signal);
  long pid = hr_syscall(SYS_getpid), tid = hr_syscall(SYS_gettid);
  // A filter may refuse this, and a signal that was sent would not come again by itself.
  if (hr_syscall(SYS_rt_tgsigqueueinfo, pid, tid, signal, info) != 0) raise(signal);
}

// A handler that never asked for the signal stack may need more than that has. Once it has a fault
// to deal with, ours stops asking too. Returns whether to let the fault come again.
static bool leave_signal_stack(int layer, const ucontext_t *context, uintptr_t sp) {
  struct sigaction action = successors[layer][0];
  uintptr_t base = (uintptr_t)context->uc_stack.ss_sp,
            in_kernel[8] = {0}; // its handler comes first
  size_t size = context->uc_stack.ss_size;
  bool switched = (uintptr_t)&action - base < size && sp - base >= size;
  if (!switched || action.sa_handler == SIG_DFL || (action.sa_flags & SA_ONSTACK)) return false;
  hr_syscall(SYS_rt_sigaction, SIGSEGV, NULL, in_kernel, sizeof(uint64_t));
  uintptr_t ours = action.sa_flags & (int)SA_RESETHAND ? 0 : (uintptr_t)entries[layer];
  if (in_kernel[0] != ours) return false;
  action.sa_sigaction = entries[layer];
  action.sa_flags |= SA_SIGINFO;
  return sigaction(SIGSEGV, &action, NULL) == 0;
}

static void pass_on(const struct sigaction *next, int signal, siginfo_t *info, void *context) {
  if (next->sa_flags & SA_SIGINFO) {
    next->sa_sigaction(signal, info, context);
  } else {
    next->sa_handler(signal);
  }
}

static handler *handler_of(int signal) {
  struct sigaction action;
  return sigaction(signal, NULL, &action) == 0 ? action.sa_sigaction : NULL;
}

static void on_signal(int signal, siginfo_t *info, void *context, int layer) {
  int saved_errno = errno;
  size_t index = 0;
  while (index + 1 < sizeof signals && signals[index] != signal) index++;
  const struct sigaction *next = &successors[layer][index];
  if (signal == SIGSEGV && info != NULL && context != NULL && info->si_code > 0) {
    uintptr_t sp = (uintptr_t)HR_CONTEXT_SP((ucontext_t *)context);
    uintptr_t address = (uintptr_t)info->si_addr;
    // In this order, a stack that regrows between the two looks is seen by the second.
    if (!hr_overflow_faulted(address, sp) &&
        (hr_overflow_is_mended(address) || leave_signal_stack(layer, context, sp))) {
      errno = saved_errno;
      return;
    }
  }
  // Faults are routine for a JVM or a collector. When one gives up, it aborts or passes them on.
  static bool mends[LAYERS][sizeof signals];
  bool counted = !mends[layer][index] && hr_backoff_crashing();
  handler *before = counted && MAY_TAKE_BACK && signal != SIGABRT ? handler_of(signal) : NULL;
  errno = saved_errno;
  if (next->sa_handler == SIG_DFL) {
    die(signal, info ? info : &(siginfo_t){.si_signo = signal});
    return;
  }
  pass_on(next, signal, info, context);
  // A crash reporter steps aside before it returns, so that the fault kills when it comes again.
  if (before != NULL && handler_of(signal) == before) {
    saved_errno = errno;
    mends[layer][index] = true;
    hr_backoff_recovered();
    errno = saved_errno;
  }
}

#define ENTRY(layer)                                                      \
  static void enter_##layer(int signal, siginfo_t *info, void *context) { \
    on_signal(signal, info, context, layer);                              \
  }
ENTRY(0)
ENTRY(1)
ENTRY(2)
ENTRY(3)

// On ART this goes through libsigchain, which keeps ART's own handler in front. Returns whether the
// layer was used.
static bool install(size_t index, int layer) {
  struct sigaction action;
  if (sigaction(signals[index], NULL, &action) != 0 || action.sa_handler == SIG_IGN) return false;
  for (int i = 0; i < LAYERS; i++) {
    if (action.sa_sigaction == entries[i]) return false;
  }
  successors[layer][index] = action;
  action.sa_sigaction = entries[layer];
  action.sa_flags |= SA_SIGINFO | (signals[index] == SIGSEGV ? SA_ONSTACK : 0);
  struct sigaction displaced;
  if (sigaction(signals[index], &action, &displaced) != 0) return false;
  if (displaced.sa_handler == successors[layer][index].sa_handler) return true;
  // The program has set a handler meanwhile, whose flags and mask ours lacks.
  sigaction(signals[index], &displaced, NULL);
  return false;
}

void hr_overflow_handlers_install(void) {
  static atomic_bool busy;
  static int layers;
  if (atomic_exchange(&busy, true)) return;
  if (layers == 0) {
    hr_signal_stacks_survey_handlers();
    for (size_t index = 0; index < sizeof signals; index++) install(index, 0);
    layers = 1;
  } else if (layers < LAYERS && install(0, layers)) {
    layers++;
  }
  busy = false;
}
