// The wrappers that overflow detection needs.
#include <sys/mman.h>

#include "art/art.h"
#include "governor/overflow.h"
#include "governor/overflow_stack.h"
#include "hook/wrappers.h"

// Whichever check found the overflow, ART opens its guard page to build the error.
int HR_WRAPPER(mprotect, void *start, size_t size, int access) {
  int result = HR_NEXT(mprotect)(start, size, access);
  if (access == (PROT_READ | PROT_WRITE) && hr_art_contains(HR_CALLER)) {
    hr_overflow_page_opened((uintptr_t)start);
  }
  return result;
}

#if !defined(__ANDROID__)
int HR_WRAPPER(sigaction, int signal, const struct sigaction *action, struct sigaction *old) {
  hr_sigaction *next = HR_NEXT(sigaction);
  hr_signal_stacks_note_handler(action, next);
  int result = next(signal, action, old);
  if (result == 0) hr_signal_stacks_note_handler(action, next); // the survey may have come between
  return result;
}
#endif
