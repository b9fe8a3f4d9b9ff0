// Starts the governor, and keeps it in step with the loader. Neither needs the lock.
#pragma once

#include <stdbool.h>

#include "governor/runtime.h"

// Reads the options in the environment and begins to govern. Only the first call does anything.
// `runtime` may be NULL.
void hr_governor_start(const hr_runtime *runtime);

// Call this after a library is loaded and before its code runs. libc makes its own stacks
// executable for a library that needs that, but not ours.
void hr_governor_library_loaded(void);
