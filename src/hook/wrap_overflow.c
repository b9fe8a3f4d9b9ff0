// The wrapper that sees ART throw a StackOverflowError.
#include <sys/mman.h>

#include "art/art.h"
#include "governor/overflow.h"
#include "hook/wrappers.h"

// Whichever check found the overflow, ART opens its guard page to build the error.
int HR_WRAPPER(mprotect, void *start, size_t size, int access) {
  int result = HR_NEXT(mprotect)(start, size, access);
  if (access == (PROT_READ | PROT_WRITE) && hr_art_contains(HR_CALLER)) {
    hr_overflow_page_opened((uintptr_t)start);
  }
  return result;
}
