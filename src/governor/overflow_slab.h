// The memory of the signal stacks that overflow_stack.c hands out, on glibc and musl.
//
// A slab is 128K with its guard, the size of the holes that trims leave. Eight threads share one,
// or a thread has it whole.
#pragma once

#include <signal.h>

#include "governor/thread.h"

#if defined(__ANDROID__)
static inline void hr_slab_leave(hr_thread *thread) { (void)thread; }
static inline size_t hr_slab_outgrown(const hr_thread *thread, uintptr_t address) {
  (void)thread, (void)address;
  return 0;
}
#else
// If it comes to that, slabs are packed below `address`. Later calls may be ignored.
void hr_slabs_pack_below(uintptr_t address);

// Each does nothing if the thread has that much already. A share that is outgrown stays the
// thread's too, since it may never hear of the whole slab.
bool hr_slab_share(hr_thread *thread);
bool hr_slab_whole(hr_thread *thread);

// The thread is gone, or has never used what it was allotted.
void hr_slab_leave(hr_thread *thread);

// The rest need no lock, when a thread asks about itself.

bool hr_slab_is_shared(const hr_thread *thread);
// The signal stack of a thread that has a share or a slab.
stack_t hr_slab_stack(const hr_thread *thread);
// Whether the signal stack at `base` is its share.
bool hr_slab_is_share(const hr_thread *thread, const void *base);
// The size of its signal stack if `address` is in the guard below that; otherwise 0.
size_t hr_slab_outgrown(const hr_thread *thread, uintptr_t address);
#endif
