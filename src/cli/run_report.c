#include "cli/run_report.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "governor/options.h"
#include "governor/report_file.h"

static int cannot_write(const char *path) {
  return hr_cli_error("cannot write the report to %s: %s", path, strerror(errno));
}

int hr_run_prepare_report(void) {
  const char *path = hr_options.report;
  if (path[0] == '\0') return 0;
  unsetenv(HR_COMMAND_VARIABLE);
  if (strstr(path, "%p")) {
    char copy[HR_PATH_SIZE];
    snprintf(copy, sizeof copy, "%s", path);
    return access(dirname(copy), W_OK) == 0 ? 0 : cannot_write(path);
  }
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return hr_cli_error("the report needs a regular file, and %s is not one", path);
  char pid[sizeof "-2147483648"];
  snprintf(pid, sizeof pid, "%d", getpid());
  setenv(HR_COMMAND_VARIABLE, pid, 1);
  int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  return fd >= 0 && close(fd) == 0 ? 0 : cannot_write(path);
}
