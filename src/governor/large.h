// The large rungs: reservations that are given up for good, each in one piece or a few.
//
// Whoever knows such a reservation registers its operations here. They run without the governor's
// lock, one at a time, and possibly inside a failing call: so they allocate nothing, take no lock
// that the caller may hold, and wait for a bounded time only. Nothing here needs the lock, and
// none of it may be called with the lock held, except hr_large_exists().
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "governor/planner.h"

typedef enum { HR_LARGE_HEAP, HR_LARGE_WEBVIEW, HR_LARGE_KINDS } hr_large_kind; // in ladder order

// The range that a rung could give up just now.
typedef struct {
  uintptr_t end; // 0 if the rung cannot work at all
  size_t bytes;
  const char *bound; // a phrase that says why there is no more
} hr_spare;

typedef struct {
  hr_spare (*spare)(void);
  // Unmaps at least the top `bytes` of that range, and calls hr_large_note(). Returns NULL, or a
  // phrase that says why it did not.
  const char *(*give)(size_t bytes);
} hr_large_rung;

// NULL withdraws a rung, once no operation of it is running.
void hr_large_register(hr_large_kind kind, const hr_large_rung *rung);

// Records that a rung has unmapped `bytes`.
void hr_large_note(hr_large_kind kind, size_t bytes);

// Whether any rung is registered and switched on.
bool hr_large_exists(void);

// Gives up what a request lacks, if it can then succeed. Returns whether its addresses are there.
bool hr_large_rescue(const hr_request *request);

// A rung that is off or not registered has nothing to spare.
hr_spare hr_large_spare(hr_large_kind kind);

// Gives up `bytes`, or as much as can be spared, for a `reason` that begins the line to the user.
// Returns NULL if that was all of `bytes`, or else a phrase that says why not.
const char *hr_large_release(hr_large_kind kind, size_t bytes, const char *reason);

// Rounds up to a whole number of the heap's steps.
size_t hr_large_in_steps(size_t bytes);
