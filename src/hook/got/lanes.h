// The entry points that patched slots hold.
//
// Slots of one function can lead to different places: to libc in one library, to another SDK's hook
// in the next. A lane stands for one such pair of handler and destination, and calls
//
//     handler(destination, return address, the call's own arguments...)
//
// Lanes are ordinary functions, so they need no executable memory and pass Android's control-flow
// checks. One is never given up, since a call may be on its way through it and another hooker may
// have saved its address; the same pair gets the same lane again.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HR_LANES = 64, HR_RESERVED_LANES = 24 };

// The lane for a pair, or 0 if none is left. Only a vital one may take a reserved lane. The
// function may have up to eight words of integer or pointer arguments, and a one-word result.
// Callers take turns.
uintptr_t hr_lane_for(uintptr_t handler, uintptr_t destination, bool vital);

// Where a lane leads, or 0 if `address` is not a lane.
uintptr_t hr_lane_destination(uintptr_t address);
