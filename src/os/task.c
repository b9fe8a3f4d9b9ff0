#include "os/task.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/sys.h"

uintptr_t hr_task_waiting_sp(int tid) {
  char path[48], text[192];
  snprintf(path, sizeof path, "/proc/self/task/%d/syscall", tid);
  // "NUMBER ARGUMENTS... SP PC"; otherwise "running", or "-1 SP PC" in a page fault.
  if (hr_sys_read_file(path, text, sizeof text) <= 0 || text[0] < '0' || text[0] > '9') return 0;
  char *pc = strrchr(text, ' ');
  if (pc == NULL) return 0;
  *pc = '\0';
  const char *sp = strrchr(text, ' ');
  return sp == NULL ? 0 : (uintptr_t)strtoull(sp, NULL, 16);
}

bool hr_task_gone(int pid, int tid) { return hr_syscall(SYS_tgkill, pid, tid, 0) == -ESRCH; }
