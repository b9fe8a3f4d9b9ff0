// What the governor notes of each family for the report, and its alerts of storms and leaks.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "inspect/trend.h"

struct hr_family;

// Starts as all zeros. Times are as in hr_trend.
typedef struct {
  hr_trend trend;
  uint32_t unjoined_since; // since when many have lain unjoined, or 0
  uint32_t next_storm_alert, next_leak_alert;
  const char *_Atomic creator_stack; // in the runtime's own terms, one frame a line; or NULL
} hr_watch;

// Call after a change in the family's members. It reads a clock that needs no system call.
void hr_watch_members(struct hr_family *family);
// The same when that change is a new thread. Only this adds storm and leak events.
void hr_watch_birth(struct hr_family *family);

// Keeps the stack of the runtime's thread that is creating a member, once for each family that is
// among the first or has grown. The caller has a record in the family, and does not hold the lock.
void hr_watch_creator(struct hr_family *family);
