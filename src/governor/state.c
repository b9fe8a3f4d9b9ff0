#include "governor/state.h"

#include "governor/fork.h"
#include "os/sys.h"

hr_governor_state hr_governor;

// Entries from a signal handler that interrupted the holder, such as a crash reporter's.
static unsigned nested;

void hr_enter(void) {
  if (hr_lock_take(&hr_governor.lock, 0)) return;
  hr_fork_notice(); // its holder may not exist in this process
  if (!hr_lock_take(&hr_governor.lock, HR_FOREVER)) nested++;
}

bool hr_try_enter(uint64_t nanoseconds) {
  return hr_syscall(SYS_getpid) == hr_governor.pid && hr_lock_take(&hr_governor.lock, nanoseconds);
}

void hr_leave(void) {
  if (nested > 0) {
    nested--;
  } else {
    hr_lock_release(&hr_governor.lock);
  }
}
