// What `threads`, `top` and `doctor` share: the PID, the snapshot, and the words for it.
#pragma once

#include <stdio.h>

#include "inspect/governed.h"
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

// Each writes whole lines, with users' text made safe, and nothing if there is nothing to say.
void hr_print_process(FILE *out, const hr_snapshot *snapshot);
void hr_print_deadlocks(FILE *out, const hr_snapshot *snapshot);
void hr_print_leaks(FILE *out, const hr_snapshot *snapshot);
void hr_print_timeline(FILE *out, const hr_snapshot *snapshot, size_t most);
void hr_print_notes(FILE *out, const hr_snapshot *snapshot);
void hr_print_locks(FILE *out, const hr_snapshot *snapshot);
void hr_print_origin(FILE *out, const hr_thread_family *family);
void hr_print_thread(FILE *out, const hr_snapshot *snapshot, const hr_thread_view *thread);

// The family table's pieces, without a newline: the first four columns, and what the members do.
int hr_family_column_width(const hr_snapshot *snapshot);
void hr_print_family_heading(FILE *out, int width);
void hr_print_family_numbers(FILE *out, const hr_thread_family *family, int width);
void hr_print_family_states(FILE *out, const hr_thread_family *family);
