// Plays out where the kernel and 64-bit glibc would put the mappings of new CPython threads.
#pragma once

#include "inspect/thread_cost.h"

// Each new thread maps a stack, perhaps an arena, and `side_size` bytes of data. Returns how many
// of the last would merge with another before `room` mappings are used up, or HR_UNKNOWN if the
// map has too many holes to follow.
hr_word hr_placement_count_merges(hr_snapshot *snapshot, const hr_thread_cost *cost,
                                  hr_word side_size, hr_word room);
