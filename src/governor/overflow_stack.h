// Signal stacks for shrunk threads, without which no handler can run after an overflow.
//
// bionic and ART give every thread one, so this serves native threads on glibc and musl. No thread
// gets one while it has all the stack that it asked for.
#pragma once

#include "governor/thread.h"

#if defined(__ANDROID__)
static inline void hr_signal_stack_take(hr_thread *self) { (void)self; }
static inline void hr_signal_stacks_hand_out(void) {}
static inline void hr_signal_stack_free(hr_thread *thread) { (void)thread; }
#else
// Gives the calling thread one, unless it has its own.
void hr_signal_stack_take(hr_thread *self);

// Gives one to each thread that has `watch.wanted` set and is in a wait that a signal can interrupt
// unnoticed. The lock is not held.
void hr_signal_stacks_hand_out(void);

// The thread is gone.
void hr_signal_stack_free(hr_thread *thread);
#endif
