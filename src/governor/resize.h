// Trims or regrows the stack of one live thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "governor/thread.h"

// Learns how deep a thread has been, which may raise its family's floor. False if it is not
// waiting, so that it could not be trimmed now.
bool hr_examine(hr_thread *thread);

// Trims a waiting thread's stack to `span`, or to its family's floor if that proves larger,
// provided that this frees at least `least` bytes. Returns the bytes freed.
size_t hr_trim(hr_thread *thread, size_t span, size_t least);

// Gives a thread as much of its family's full span as is free below its stack. A runtime's thread
// that is awake does so itself when it next parks.
void hr_regrow(hr_thread *thread);

// The thread whose stack may be half closed, for a child of fork; or NULL.
extern hr_thread *hr_being_trimmed;
