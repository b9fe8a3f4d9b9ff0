// Everything read so far, sorted by process.
#pragma once

#include "explain/process.h"

// Past these, the input is refused.
enum {
  HR_MOST_LINE_BYTES = 4 << 20,
  HR_MOST_PROCESSES = 50000,
  HR_MOST_FAILURE_BYTES = 48 << 20, // that the processes and their messages take
  HR_MOST_NAMED_PIDS = 1 << 15,     // as many as Android has; later ones go without their names
  HR_MOST_ENTRIES = 2000000,        // mappings, threads, locks and events, in all
  HR_MOST_WHOLE_BYTES = 32 << 20,   // of a protobuf tombstone or a report, which are read whole
  HR_MOST_ZIP_MEMBERS = 10000,
};
#define HR_MOST_UNZIPPED_BYTES ((uint64_t)4 << 30)

// Starts as zeros.
typedef struct {
  HR_LIST(hr_process *) processes;
  HR_LIST(char *) files;
  void *by_pid; // a tsearch tree
  size_t pids;  // in that tree
  size_t entries, failure_bytes;
  size_t clock; // counts dumps and messages
  char *error;  // why the input is refused, or NULL
} hr_record;

// Refuses the input, unless it is refused already. Takes over `reason`, and returns false.
bool hr_record_refuse(hr_record *record, char *reason);

// Keeps a file's name for hr_place.
const char *hr_record_add_file(hr_record *record, const char *name);

// Counts an entry at `place`, and refuses the input if it is one too many.
void hr_record_count_entry(hr_record *record, hr_place place);

// Counts memory that a process or a message holds, and refuses the input if it is too much.
void hr_record_count_bytes(hr_record *record, hr_place place, size_t bytes);

// A process for a dump that begins at `place`. hr_record_finish() may join it to others.
hr_process *hr_record_add_dump(hr_record *record, hr_place place);

// The process that logs as `pid`. After a long silence, it is taken for a new one.
hr_process *hr_record_logger(hr_record *record, uint32_t pid, int64_t seconds, hr_place place);

// From here on `pid` is another process, called `name` if that is not empty.
void hr_record_renew_pid(hr_record *record, uint32_t pid, hr_text name);

// Joins what belongs to one process, and finishes each. What has no pid goes to `chosen_pid`, or if
// that is 0 to the only process that it can be about.
void hr_record_finish(hr_record *record, uint32_t chosen_pid);

void hr_record_free(hr_record *record);
