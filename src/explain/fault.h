// The causes that a verdict can name.
#pragma once

typedef enum {
  HR_FAULT_NONE, // no such failure is in the input
  HR_FAULT_UNDECIDED,
  HR_FAULT_ADDRESS_SPACE,
  HR_FAULT_FRAGMENTATION,
  HR_FAULT_TASK_LIMIT,
  HR_FAULT_MAP_COUNT,
  HR_FAULT_FD_LIMIT,
  HR_FAULT_COMMIT_LIMIT,
  HR_FAULT_SECCOMP,
  HR_FAULT_JAVA_HEAP,
  HR_FAULT_STACK_OVERFLOW,
  HR_FAULT_DEADLOCK,
  HR_FAULT_CROSSED_DEX,
  HR_FAULT_COUNT
} hr_fault;

typedef unsigned hr_faults; // a set
#define HR_ONLY(cause) (1U << (cause))

// "address-space", as JSON has it.
const char *hr_fault_key(hr_fault cause);

// "ran out of address space": what a process did.
const char *hr_fault_phrase(hr_fault cause);

// The one member of `causes`, or HR_FAULT_UNDECIDED.
hr_fault hr_fault_sole(hr_faults causes);
