#include "governor/overflow_wait.h"

#if !defined(__ANDROID__)
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "os/sys.h"
#include "os/task.h"

bool hr_task_blocks(int tid, int signal) {
  enum { FIELDS_FROM_NAME_TO_MASK = 30 };
  char path[48], text[640];
  snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
  hr_sys_read_file(path, text, sizeof text);
  const char *at = strrchr(text, ')');
  for (int i = 0; at != NULL && i < FIELDS_FROM_NAME_TO_MASK; i++) at = strchr(at + 1, ' ');
  return at == NULL || (strtoul(at, NULL, 10) >> (signal - 1) & 1) != 0;
}

// With a time limit, a socket's wait ends in EINTR.
static bool is_patient_socket(uintptr_t fd) {
  long limit[4] = {0};
  socklen_t size = sizeof limit;
  return getsockopt((int)fd, SOL_SOCKET, SO_RCVTIMEO, limit, &size) == 0 &&
         (limit[0] | limit[1] | limit[2] | limit[3]) == 0;
}

static bool is_resumable(const hr_task_call *call) {
  const uintptr_t *argument = call->arguments;
  switch (call->number) {
#if __SIZEOF_LONG__ == 4
    case 422: // futex_time64, which musl and glibc name differently
#endif
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_wait4:
      return true;
#if __SIZEOF_LONG__ == 4
    case 407: // clock_nanosleep_time64
#endif
    case SYS_clock_nanosleep:
      return (argument[1] & TIMER_ABSTIME) == 0;
    case SYS_read:
      return hr_syscall(SYS_fcntl, argument[0], F_GETPIPE_SZ) > 0 || is_patient_socket(argument[0]);
    case SYS_recvfrom:
      return (argument[3] & MSG_WAITALL) == 0 && is_patient_socket(argument[0]);
#ifdef SYS_accept
    case SYS_accept:
#endif
    case SYS_accept4:
      return is_patient_socket(argument[0]);
    default:
      return false;
  }
}

bool hr_task_can_resume(int tid) {
  hr_task_call call;
  return hr_task_waiting_call(tid, &call) && is_resumable(&call);
}
#endif
