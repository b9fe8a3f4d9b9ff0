#include "explain/cause.h"

static const struct {
  const char *key, *phrase;
} causes[HR_CAUSE_COUNT] = {
    [HR_CAUSE_NONE] = {"none", "did not fail"},
    [HR_CAUSE_UNDECIDED] = {"undecided", "failed"},
    [HR_CAUSE_ADDRESS_SPACE] = {"address-space", "ran out of address space"},
    [HR_CAUSE_FRAGMENTATION] = {"fragmentation", "had no free range of addresses large enough"},
    [HR_CAUSE_TASK_LIMIT] = {"task-limit", "hit a limit on the number of threads"},
    [HR_CAUSE_MAP_COUNT] = {"map-count", "hit the limit on the number of memory mappings"},
    [HR_CAUSE_FD_LIMIT] = {"fd-limit", "ran out of file descriptors"},
    [HR_CAUSE_COMMIT_LIMIT] = {"commit-limit",
                               "asked for more memory than the kernel would commit"},
    [HR_CAUSE_SECCOMP] = {"seccomp", "was forbidden by a seccomp filter to start a thread"},
    [HR_CAUSE_JAVA_HEAP] = {"java-heap", "filled its Java heap"},
    [HR_CAUSE_STACK_OVERFLOW] = {"stack-overflow", "overflowed a thread's stack"},
    [HR_CAUSE_DEADLOCK] = {"deadlock", "is deadlocked"},
    [HR_CAUSE_CROSSED_DEX] = {"crossed-dex", "ran code that was inlined from the wrong dex file"},
};

const char *hr_cause_key(hr_cause cause) { return causes[cause].key; }
const char *hr_cause_phrase(hr_cause cause) { return causes[cause].phrase; }

hr_cause hr_cause_sole(hr_causes set) {
  return __builtin_popcount(set) == 1 ? (hr_cause)__builtin_ctz(set) : HR_CAUSE_UNDECIDED;
}
