// The stacks of threads that have exited, until they can be released.
//
// A stack is released only when pthread_create has returned and the thread has either been joined,
// or is detached and no longer known to the kernel.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "governor/thread.h"
#include "os/pages.h"

// An exiting thread still needs this much below its stack pointer, and a dead one below its TLS.
#define HR_LAST_FRAMES (16 * HR_KB)

// Moves a thread on after any change to its flags. It may free the record.
void hr_settle(hr_thread *thread);
// Frees the stack and the record of a thread that is gone, or never started.
void hr_release(hr_thread *thread);

// Releases the stacks of detached threads that are gone, with a bounded number of misses.
void hr_reap_some(void);
// Unmaps all stack that no thread can use. Returns the bytes freed.
size_t hr_release_unused_stacks(void);
// The same for threads that were never joined or were lost in a fork, whose stacks a program might
// still read. It does nothing unless they add up to `least` bytes.
size_t hr_release_lost_stacks(uint64_t least);

// For the child of a fork, which settles each thread afresh.
void hr_dead_stacks_forget(void);
