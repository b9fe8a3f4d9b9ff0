// Signal stacks for shrunk threads, without which no handler can run after an overflow.
//
// bionic and ART give every thread one, so this serves native threads on glibc and musl. No thread
// gets one while it has all the stack that it asked for. The program's own SA_ONSTACK handlers move
// onto it too, so where there are any it is as large as the smallest stack.
#pragma once

#include <signal.h>

#include "governor/thread.h"

#if defined(__ANDROID__)
static inline void hr_signal_stack_take(hr_thread *self) { (void)self; }
static inline void hr_signal_stacks_hand_out(void) {}
static inline void hr_signal_stacks_survey_handlers(void) {}
#else
// Gives the calling thread one, unless it has its own.
void hr_signal_stack_take(hr_thread *self);

// The rest are called without the lock.

// Gives one to each thread that has `watch.wanted` set and is in a wait that a signal can interrupt
// unnoticed.
void hr_signal_stacks_hand_out(void);

// Looks at the handlers that the program has, before Headroom's own hide them.
void hr_signal_stacks_survey_handlers(void);
// From then on this hears of new ones. It keeps errno, and `action` may be NULL. It calls only the
// sigaction that comes `next`, since one in front of it, such as libjsig's, may be holding a lock.
typedef int hr_sigaction(int signal, const struct sigaction *action, struct sigaction *old);
void hr_signal_stacks_note_handler(const struct sigaction *action, hr_sigaction *next);
#endif
