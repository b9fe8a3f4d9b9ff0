// The task limits of a process's control group and of those above it, in version 1 or 2.
#pragma once

#include "inspect/proc.h"

// Calls `visit` for each pids.max that is set, innermost first. `folder` is valid during the call.
void hr_cgroup_each_task_limit(hr_proc *proc,
                               void (*visit)(const char *folder, hr_word limit, hr_word used,
                                             void *context),
                               void *context);
