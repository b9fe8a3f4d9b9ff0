// Recovery in the child of a fork.
//
// No lock is taken before a fork, since another library's handler may join threads that need it.
// The child instead rebuilds the governor's lists from the thread records, in whatever state the
// fork caught them.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Not 0 during a fork, and in its child until that has recovered.
extern atomic_int hr_forks_under_way;

// Registers the fork handlers.
bool hr_fork_watch(void);

// Recovers, if this process is a child that has not yet done so. The lock is not held. This is the
// fork handler; pthread calls make it too, since other handlers may run first.
void hr_fork_notice(void);
