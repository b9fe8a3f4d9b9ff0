#include "explain/fault.h"

static const struct {
  const char *key, *phrase;
} causes[HR_FAULT_COUNT] = {
    [HR_FAULT_NONE] = {"none", "did not fail"},
    [HR_FAULT_UNDECIDED] = {"undecided", "failed"},
    [HR_FAULT_ADDRESS_SPACE] = {"address-space", "ran out of address space"},
    [HR_FAULT_FRAGMENTATION] = {"fragmentation", "had no free range of addresses large enough"},
    [HR_FAULT_TASK_LIMIT] = {"task-limit", "hit a limit on the number of threads"},
    [HR_FAULT_MAP_COUNT] = {"map-count", "hit the limit on the number of memory mappings"},
    [HR_FAULT_FD_LIMIT] = {"fd-limit", "ran out of file descriptors"},
    [HR_FAULT_COMMIT_LIMIT] = {"commit-limit",
                               "asked for more memory than the kernel would commit"},
    [HR_FAULT_SECCOMP] = {"seccomp", "was forbidden by a seccomp filter to start a thread"},
    [HR_FAULT_JAVA_HEAP] = {"java-heap", "filled its Java heap"},
    [HR_FAULT_STACK_OVERFLOW] = {"stack-overflow", "overflowed a thread's stack"},
    [HR_FAULT_DEADLOCK] = {"deadlock", "is deadlocked"},
    [HR_FAULT_CROSSED_DEX] = {"crossed-dex", "ran code that was inlined from the wrong dex file"},
};

const char *hr_fault_key(hr_fault cause) { return causes[cause].key; }
const char *hr_fault_phrase(hr_fault cause) { return causes[cause].phrase; }

hr_fault hr_fault_sole(hr_faults set) {
  return __builtin_popcount(set) == 1 ? (hr_fault)__builtin_ctz(set) : HR_FAULT_UNDECIDED;
}
