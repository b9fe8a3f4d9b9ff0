// The causes that a verdict can name.
#pragma once

typedef enum {
  HR_CAUSE_NONE, // no such failure is in the input
  HR_CAUSE_UNDECIDED,
  HR_CAUSE_ADDRESS_SPACE,
  HR_CAUSE_FRAGMENTATION,
  HR_CAUSE_TASK_LIMIT,
  HR_CAUSE_MAP_COUNT,
  HR_CAUSE_FD_LIMIT,
  HR_CAUSE_COMMIT_LIMIT,
  HR_CAUSE_SECCOMP,
  HR_CAUSE_JAVA_HEAP,
  HR_CAUSE_STACK_OVERFLOW,
  HR_CAUSE_DEADLOCK,
  HR_CAUSE_CROSSED_DEX,
  HR_CAUSE_COUNT
} hr_cause;

typedef unsigned hr_causes; // a set
#define HR_ONLY(cause) (1U << (cause))

// "address-space", as JSON has it.
const char *hr_cause_key(hr_cause cause);

// "ran out of address space": what a process did.
const char *hr_cause_phrase(hr_cause cause);

// The one member of `causes`, or HR_CAUSE_UNDECIDED.
hr_cause hr_cause_sole(hr_causes causes);
