// Keeps a runtime's thread from waking while its bounds move.
//
// The thread says that it is parked before each wait. A trimmer claims it by compare-and-swap, and
// a thread that wakes while claimed waits to be released.
#pragma once

#include <stdbool.h>

#include "governor/thread.h"

// Call these around a wait, without the lock. The first returns what to pass to the second: NULL
// if the caller is not governed, or is in a signal handler above another wait.
hr_thread *hr_park(void);
void hr_unpark(hr_thread *self);

// False unless the thread is parked.
bool hr_park_claim(hr_thread *thread);
void hr_park_release(hr_thread *thread);
