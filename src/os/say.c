#define _FILE_OFFSET_BITS 64
#include "os/say.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/sys.h"

static char original[HR_SAY_IDENTITY_SIZE];

void hr_say_identify(char identity[HR_SAY_IDENTITY_SIZE]) {
  struct stat status;
  if (fstat(STDERR_FILENO, &status) != 0) status = (struct stat){0};
  snprintf(identity, HR_SAY_IDENTITY_SIZE, "%llx:%llx", (unsigned long long)status.st_dev,
           (unsigned long long)status.st_ino);
}

void hr_say_start(void) {
  const char *inherited = getenv(HR_SAY_VARIABLE);
  if (inherited == NULL) {
    hr_say_identify(original);
  } else {
    snprintf(original, sizeof original, "%s", inherited);
  }
}

static bool may_write(void) {
  char now[HR_SAY_IDENTITY_SIZE];
  struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
  const long no_wait[2] = {0, 0};
  hr_say_identify(now);
  return strcmp(now, original) == 0 && hr_syscall(SYS_ppoll, &output, 1, no_wait) == 1 &&
         output.revents == POLLOUT;
}

static uint64_t bit_of(int signal) { return UINT64_C(1) << (signal - 1); }

static void write_without_signals(const char *line, size_t length) {
  uint64_t blocked = bit_of(SIGPIPE) | bit_of(SIGXFSZ) | bit_of(SIGTTOU), before = 0, pending = 0;
  if (hr_syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &before, sizeof blocked) != 0) return;
  hr_syscall(SYS_rt_sigpending, &pending, sizeof pending);
  long result = hr_syscall(SYS_write, STDERR_FILENO, line, length);
  uint64_t raised = result == -EPIPE ? bit_of(SIGPIPE) : result == -EFBIG ? bit_of(SIGXFSZ) : 0;
  const long no_wait[2] = {0, 0};
  if (raised & ~pending) hr_syscall(SYS_rt_sigtimedwait, &raised, NULL, no_wait, sizeof raised);
  hr_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

void hr_say(const char *format, ...) {
  int saved_errno = errno;
  char line[400] = "headroom: ";
  size_t length = sizeof "headroom: " - 1;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + length, sizeof line - length, format, arguments);
  va_end(arguments);
  for (; line[length] != '\0'; length++) {
    if (line[length] < ' ' || line[length] > '~') line[length] = '?';
  }
  line[length++] = '\n';
  if (may_write()) write_without_signals(line, length);
  errno = saved_errno;
}
