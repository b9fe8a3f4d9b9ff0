// High-water marks: how deep each family's threads have been, read from which pages they touched.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "governor/thread.h"

// Nothing is measured until this is set.
extern atomic_bool hr_measuring;

// A thread calls these itself, without the lock. The second is for when hr_measuring is set: it
// stops the stack from being resized, and returns whether its family's mark rose.
void hr_high_water_begin(hr_thread *self);
bool hr_high_water_end(hr_thread *self);

// Measures every live thread. With `last`, the process is ending, so it does no harm to make
// untouched pages look touched. Returns whether any mark rose.
bool hr_high_water_survey(bool last);
