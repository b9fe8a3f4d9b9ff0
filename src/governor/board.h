// What this process publishes for inspectors: see inspect/board.h. None of it needs the lock.
#pragma once

#include "governor/thread.h"
#include "inspect/board.h"

extern const hr_board hr_this_board;
extern uint64_t hr_start_time; // by hr_sys_now(); 0 until the governor starts

// Call these around a runtime's wait on a futex, which the kernel does not show in a process that
// is not dumpable. `self` is the caller's record, or NULL. Pass the first one's result to the
// second.
atomic_uintptr_t *hr_board_begin_wait(hr_thread *self, uintptr_t futex);
static inline void hr_board_end_wait(atomic_uintptr_t *published) {
  if (published) atomic_store_explicit(published, 0, memory_order_release);
}
