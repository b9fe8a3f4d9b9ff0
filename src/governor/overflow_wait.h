// Whether a waiting thread can be sent a signal without the program noticing. For glibc and musl,
// and safe inside a failing call.
#pragma once

#include <stdbool.h>

// Whether the thread has a signal below 32 blocked. True if that cannot be told.
bool hr_task_blocks(int tid, int signal);

// Whether the thread is in a wait that the kernel restarts after a handler, or lets the handler
// finish with restart_syscall.
bool hr_task_can_resume(int tid);
