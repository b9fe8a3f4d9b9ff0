// Every limit that can refuse a thread, with its use and its room.
#pragma once

#include "inspect/thread_cost.h"

typedef enum {
  HR_LIMIT_ADDRESSES,
  HR_LIMIT_AS,
  HR_LIMIT_DATA,
  HR_LIMIT_STACK, // it sets glibc's default stack size, and refuses no thread itself
  HR_LIMIT_NPROC,
  HR_LIMIT_THREADS_MAX,
  HR_LIMIT_PID_MAX,
  HR_LIMIT_CGROUP,
  HR_LIMIT_MAP_COUNT,
  HR_LIMIT_COMMIT,
  HR_LIMIT_NOFILE,
} hr_limit_id;

typedef struct {
  char name[14], kind[14], unit[12]; // the kind is "address-space", "task-limit" and so on
} hr_limit_info;

const hr_limit_info *hr_limit_describe(hr_limit_id id);

// HR_UNKNOWN stands for a limit that is not set, and for what could not be read.
typedef struct {
  hr_limit_id id;
  bool waived;        // the kernel does not enforce it on this process
  const char *folder; // of a control group
  hr_word limit, hard_limit, used;
  hr_word threads_left;
} hr_limit;

enum { HR_MOST_LIMITS = 18 };

typedef struct {
  hr_thread_cost cost;
  size_t count, binding; // binding is the index of the one with fewest threads left
  hr_limit all[HR_MOST_LIMITS];
} hr_limits;

// The result lies in the snapshot's memory. NULL if that has run out.
hr_limits *hr_limits_read(hr_snapshot *snapshot);

// Works out `threads_left` and `binding` again, after a change to `cost` or to a limit.
void hr_limits_forecast(hr_limits *limits);
