#include "governor/early.h"

#include <errno.h>

#include "governor/large.h"
#include "governor/options.h"
#include "governor/state.h"
#include "os/sys.h"

// A check costs a few microseconds, so there is one for each 4 MB of growth.
enum { CHECK_SHIFT = 22 };

atomic_size_t hr_early_counted;

void hr_early_count(size_t bytes) {
  size_t percent = hr_options.threshold;
  if (percent == 0 && hr_governor.active) return; // before that, the count shows which hooks work
  size_t before = atomic_fetch_add(&hr_early_counted, bytes);
  // The governor may have become active since the test above.
  if (percent == 0 || before >> CHECK_SHIFT == (before + bytes) >> CHECK_SHIFT ||
      !hr_governor.active || !hr_large_exists() || hr_syscall(SYS_getpid) != hr_governor.pid) {
    return;
  }
  int saved_errno = errno;
  hr_early_check(percent);
  errno = saved_errno;
}

const char *hr_early_check(size_t percent) {
  static atomic_bool checking; // the excess is for one thread to deal with
  hr_space space = {0};
  if (atomic_exchange(&checking, true)) return "another thread is at work on it";
  const char *problem = hr_space_measure(&space) ? NULL : "/proc cannot be read";
  uint64_t used = space.size - space.room, allowed = (size_t)(space.size >> 10) / 100 * percent;
  if (problem == NULL && used > allowed << 10) {
    problem = hr_large_release(HR_LARGE_HEAP, hr_large_in_steps((size_t)(used - (allowed << 10))),
                               "address space use passed the threshold");
  }
  checking = false;
  return problem;
}
