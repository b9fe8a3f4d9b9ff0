// An overflow of a stack that Headroom shrank: recognised, recorded and said.
//
// The overflowing thread calls these, without the lock. They keep errno, and need 6 KB of stack.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "governor/thread.h"

// Whether it has less stack than it asked for.
bool hr_thread_is_shrunk(const hr_thread *thread);

// Whether the thread's stack has regrown over `address` since it faulted there, so that it can
// carry on.
bool hr_overflow_is_mended(uintptr_t address);

// The thread has faulted at `address`, with its stack pointer at `sp`. Returns whether that was an
// overflow of a shrunk stack, or of the signal stack that came with it.
bool hr_overflow_faulted(uintptr_t address, uintptr_t sp);

// Its runtime has opened the page at `address`, as ART does with its own guard to throw an error.
void hr_overflow_page_opened(uintptr_t address);
