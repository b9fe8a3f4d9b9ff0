// What `threads`, `top` and `doctor` share: the PID and the snapshot.
#pragma once

#include "inspect/report.h"

// Starts as all zeros, and may be used again and again.
typedef struct {
  void *memory;
  hr_snapshot *snapshot;
} hr_look;

// These print the error. They return 0, or the exit status.
int hr_look_parse_pid(int argc, char **argv, int first, int *pid);
int hr_look_bad_option(char **argv, int option);
int hr_look_error(int pid, int error);

// A `pid` of 0 is this process. Returns 0, or an errno.
int hr_look_take(hr_look *look, int pid);
void hr_look_end(hr_look *look);

// A writer of JSON to standard output.
hr_json_writer hr_look_json(void);
