// The file of the `report` option, which a whole tree of processes may share. It is safe inside a
// failing call, but for errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A report replaces only one of no higher rank, so that a wrapper script's exit erases nothing.
typedef enum {
  HR_RANK_NOTHING, // an empty file; and a child that had no threads, of which a script may run many
  HR_RANK_NO_THREADS,
  HR_RANK_THREADS,
  HR_RANK_FAILURE
} hr_report_rank;

// `headroom run` puts its command's PID here, if the file is shared.
#define HR_COMMAND_VARIABLE "HEADROOM_COMMAND_PID"

typedef struct {
  long fd;
  uint64_t room; // below RLIMIT_FSIZE, past which a write would kill the process
  bool emptied;
} hr_report_file;

// "%p" in `pattern` stands for the PID. False if it cannot be written, or holds a better report.
bool hr_report_file_open(hr_report_file *file, const char *pattern, hr_report_rank rank);
// For hr_json_writer. What the file held stays until the first write.
void hr_report_file_write(const char *text, size_t length, void *file);
void hr_report_file_close(hr_report_file *file);
