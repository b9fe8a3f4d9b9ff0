// Decides what to take for a call that has failed. None of this needs the lock, or changes errno.
//
//   hr_request request = {.call = "mmap", .bytes = length};
//   while (failed && hr_make_room(&request)) try again;
//   if (!failed) hr_request_met(&request);
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "governor/cause.h"
#include "governor/family.h"
#include "governor/pressure.h"

// When its heap cannot grow in place, glibc maps at least 1 MB for a new one.
#define HR_ALLOCATOR_SLACK (HR_MB + 256 * HR_KB)

typedef struct {
  const char *call;
  size_t bytes;
  size_t slack;      // what the callee may map on top of `bytes`
  bool placed;       // the caller has chosen the address
  bool may_allocate; // the caller is outside the allocator, and holds none of its locks
  bool for_thread;
  hr_family *shrinkable; // if set, `bytes` is a new member's span, which the planner may lower

  // The planner's own.
  unsigned attempts, fits, waits;
  bool spent_reserve, large_refused;
  size_t lacking; // what the large rungs are asked for
  hr_cause cause;
  hr_shortage shortage; // the first that was found; `bytes` is 0 until then
} hr_request;

// Returns whether to try the call again. Nothing that costs the program is taken unless the
// request can then be met. Before it returns false it lets go of the reserve.
bool hr_make_room(hr_request *request);

// The call has succeeded: restores the cushion and the reserve, and says what was done.
void hr_request_met(hr_request *request);

// The same, before a thread is started. False if the thread must be refused, since the reserve
// cannot be held beside it.
bool hr_admit_thread(hr_request *request);
