// Why a call failed. The error number does not say.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "os/pages.h"

typedef enum {
  HR_CAUSE_NONE,          // the addresses are there
  HR_CAUSE_ADDRESS_LIMIT, // RLIMIT_AS: any freed byte helps
  HR_CAUSE_NO_RANGE,      // no free range is large enough
  HR_CAUSE_MAP_COUNT,
  HR_CAUSE_COMMIT_LIMIT,
  HR_CAUSE_TASK_LIMIT,
  HR_CAUSE_UNKNOWN, // /proc cannot be read
} hr_cause;

// Whether `bytes` of addresses are what is missing. It is quick, and fills in `space`. `placed`
// means that the caller has chosen the address.
hr_cause hr_cause_of_mapping(size_t bytes, bool placed, hr_space *space);

// What refused a thread that had addresses for its `bytes` of stack. It reads the whole map.
hr_cause hr_cause_of_thread(size_t bytes);
