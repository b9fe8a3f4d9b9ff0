// High-water marks: how deep each family's threads have been, read from which pages they touched.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "governor/thread.h"

// Nothing is measured until this is set.
extern atomic_bool hr_measuring;

// A starting thread calls this, with the lock. It estimates where a stack that is not ours ends.
void hr_high_water_note_top(hr_thread *self);

// A thread calls these three itself, without the lock.
void hr_high_water_begin(hr_thread *self);
// Without a page fault, it has touched nothing that an earlier thread had not.
bool hr_high_water_has_faulted(void);
// Measures it for the last time, and stops its stack from being resized. Returns whether its
// family's mark rose.
bool hr_high_water_end(hr_thread *self);

// Measures every live thread. With `last`, the process is ending, so it does no harm to make
// untouched pages look touched. Returns whether any mark rose.
bool hr_high_water_survey(bool last);
