// Stands in for another SDK that patches slots.
#pragma once

#include <stdint.h>

// The jump slot through which a library calls a function.
uintptr_t *find_slot(const char *library, const char *function);

// Returns what the slot held. Like many hookers, it leaves the page writable.
uintptr_t overwrite_slot(uintptr_t *slot, uintptr_t value);
