// What the kernel says of this process's threads. Safe inside a failing call, as in sys.h.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The stack pointer of a thread that is blocked in a system call. 0 if it is doing anything else,
// or if the process is not dumpable.
uintptr_t hr_task_waiting_sp(int tid);

typedef struct {
  long number;
  uintptr_t arguments[6], sp;
} hr_task_call;

// The same, with the call that it is blocked in. False where that gives 0.
bool hr_task_waiting_call(int tid, hr_task_call *call);

// True once a thread can no longer touch its stack.
bool hr_task_gone(int pid, int tid);
// False once a sandbox has refused to answer that.
bool hr_task_exits_visible(void);
