// Starts the governor, and keeps it in step with the loader. Neither needs the lock.
#pragma once

#include <stdbool.h>

#include "governor/runtime.h"

// Reads the options in the environment and begins to govern. Only the first call does anything.
// `runtime` may be NULL.
void hr_governor_start(const hr_runtime *runtime);

// Stops governing new calls, and gives back all that is held. Returns whether threads remain whose
// joins, detaches and questions about their stacks must still reach the governor.
bool hr_governor_pause(void);

// Call this after a library is loaded and before its code runs. libc makes its own stacks
// executable for a library that needs that, but not ours.
void hr_governor_library_loaded(void);
