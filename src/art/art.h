// ART, as a runtime of the governor.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "governor/runtime.h"

extern const hr_runtime hr_art;

// Where libart is loaded; empty until it has created a thread.
extern atomic_uintptr_t hr_art_start, hr_art_size;

static inline bool hr_art_contains(uintptr_t address) {
  return address - hr_art_start < hr_art_size;
}
