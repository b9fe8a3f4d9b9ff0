#include "os/task.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/sys.h"

bool hr_task_waiting_call(int tid, hr_task_call *call) {
  char path[48], text[192];
  snprintf(path, sizeof path, "/proc/self/task/%d/syscall", tid);
  // "NUMBER ARGUMENTS... SP PC"; otherwise "running", or "-1 SP PC" in a page fault.
  if (hr_sys_read_file(path, text, sizeof text) <= 0 || text[0] < '0' || text[0] > '9')
    return false;
  char *at = text;
  call->number = (long)strtoull(at, &at, 10);
  for (size_t i = 0; i < 6; i++) call->arguments[i] = (uintptr_t)strtoull(at, &at, 16);
  call->sp = (uintptr_t)strtoull(at, NULL, 16);
  return call->sp != 0;
}

uintptr_t hr_task_waiting_sp(int tid) {
  hr_task_call call;
  return hr_task_waiting_call(tid, &call) ? call.sp : 0;
}

static atomic_bool exits_hidden;

bool hr_task_gone(int pid, int tid) {
  long result = hr_syscall(SYS_tgkill, pid, tid, 0);
  if (result != 0 && result != -ESRCH) exits_hidden = true;
  return result == -ESRCH;
}

bool hr_task_exits_visible(void) { return !exits_hidden; }
