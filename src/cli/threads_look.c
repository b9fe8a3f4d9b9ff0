#include "cli/threads_look.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

int hr_look_parse_pid(int argc, char **argv, int first, int *pid) {
  if (first >= argc)
    return hr_cli_error("%s needs a PID; see `headroom %s --help`", argv[0], argv[0]);
  if (first + 1 < argc)
    return hr_cli_error("%s takes one PID, not also '%s'", argv[0], argv[first + 1]);
  char *end;
  long long number = strtoll(argv[first], &end, 10);
  if (end[strspn(end, " \t\r\n")] != '\0' || number <= 0 || number > INT32_MAX)
    return hr_cli_error("'%s' is not a PID; `pgrep NAME` finds one", argv[first]);
  *pid = (int)number;
  return 0;
}

int hr_look_bad_option(char **argv, int option) {
  char letter[] = {'-', (char)optopt, '\0'};
  const char *word = optopt && strncmp(argv[optind - 1], "--", 2) != 0 ? letter : argv[optind - 1];
  if (option == ':') return hr_cli_error("%s needs a value", word);
  return hr_cli_error("%s has no option '%s'; see `headroom %s --help`", argv[0], word, argv[0]);
}

int hr_look_error(int pid, int error) {
  if (error == ESRCH)
    return hr_cli_error("no process has PID %d: it has exited, or is hidden from this user", pid);
  return hr_cli_error("cannot read process %d: %s", pid, strerror(error));
}

int hr_look_take(hr_look *look, int pid) {
  hr_snapshot_request request = {.pid = pid, .size = hr_snapshot_memory(pid)};
  request.memory = malloc(request.size);
  int error = ENOMEM;
  hr_snapshot *snapshot = request.memory ? hr_snapshot_take(&request, &error) : NULL;
  if (snapshot == NULL) {
    free(request.memory);
    return error;
  }
  hr_look_end(look);
  *look = (hr_look){request.memory, snapshot};
  return 0;
}

void hr_look_end(hr_look *look) {
  free(look->memory);
  *look = (hr_look){0};
}

static void write_out(const char *text, size_t length, void *stream) {
  fwrite(text, 1, length, stream);
}

hr_json_writer hr_look_json(void) {
  return (hr_json_writer){.write = write_out, .context = stdout};
}
