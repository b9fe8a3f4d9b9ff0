#include "governor/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "governor/options.h"
#include "os/lock.h"
#include "os/sys.h"

enum { OWNER_ONLY = 0600, LOCK_TRIES = 100, HEADER_SIZE = 2048 };

// Each of these two has a large buffer, and should be off the stack before the report is taken.
static __attribute__((noinline)) long open_path(const char *pattern) {
  char path[HR_PATH_SIZE + sizeof "2147483647"];
  const char *mark = strstr(pattern, "%p");
  if (mark) {
    snprintf(path, sizeof path, "%.*s%ld%s", (int)(mark - pattern), pattern, hr_syscall(SYS_getpid),
             mark + 2);
  }
  return hr_syscall(SYS_openat, AT_FDCWD, mark ? path : pattern,
                    O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, OWNER_ONLY);
}

static __attribute__((noinline)) hr_report_rank read_rank(long fd) {
  char header[HEADER_SIZE];
  long length = hr_sys_read(fd, header, sizeof header - 1);
  if (length <= 0) return HR_RANK_NOTHING;
  header[length] = '\0';
  if (strstr(header, "\"reason\":\"failure\"")) return HR_RANK_FAILURE;
  bool had_threads =
      strstr(header, "\"threads_created\":") && !strstr(header, "\"threads_created\":0");
  return had_threads ? HR_RANK_THREADS : HR_RANK_NO_THREADS;
}

static bool rewind_file(long fd) { return hr_syscall(SYS_lseek, fd, 0, SEEK_SET) == 0; }

bool hr_report_file_open(hr_report_file *file, const char *pattern, hr_report_rank rank) {
  struct rlimit size = {RLIM_INFINITY, RLIM_INFINITY};
  if (getauxval(AT_SECURE)) return false; // the path may come from a less trusted user
  getrlimit(RLIMIT_FSIZE, &size);
  *file = (hr_report_file){.fd = open_path(pattern), .room = size.rlim_cur};
  if (file->fd < 0) return false;
  for (int tries = 0;
       tries < LOCK_TRIES && hr_syscall(SYS_flock, file->fd, LOCK_EX | LOCK_NB) == -EAGAIN; tries++)
    hr_sleep(10 * HR_MILLISECOND);
  // A pipe or a terminal cannot be rewound, and is left alone.
  if (rewind_file(file->fd) && read_rank(file->fd) <= rank && rewind_file(file->fd)) return true;
  hr_report_file_close(file);
  return false;
}

void hr_report_file_write(const char *text, size_t length, void *context) {
  hr_report_file *file = context;
  if (!file->emptied && hr_syscall(SYS_ftruncate, file->fd, 0) != 0) file->room = 0;
  file->emptied = true;
  bool written =
      length <= file->room && hr_syscall(SYS_write, file->fd, text, length) == (long)length;
  file->room = written ? file->room - length : 0;
}

void hr_report_file_close(hr_report_file *file) {
  hr_syscall(SYS_flock, file->fd, LOCK_UN); // a child that was forked meanwhile shares the lock
  hr_sys_close(file->fd);
}
