// A snapshot as JSON, in the format of docs/report.md.
#pragma once

#include "inspect/json_writer.h"
#include "inspect/thread_limits.h"

enum { HR_REPORT_VERSION = 1 };

// The words that the report and the command line share.
const char *hr_state_key(hr_state state);
const char *hr_runtime_key(hr_runtime_kind runtime); // NULL for none
const char *hr_libc_key(hr_libc libc);               // NULL if unknown
const char *hr_note_text(hr_note note);

// Opens the report's object and writes the fields that every report has. `reason` is "request",
// "exit" or "failure".
void hr_report_begin(hr_json_writer *json, const hr_snapshot *snapshot, const char *reason);
// Families, threads, deadlocks and locks.
void hr_report_threads(hr_json_writer *json, const hr_snapshot *snapshot);
// The governor's state, its timeline and the leaks; and one family's part of that.
void hr_report_governor(hr_json_writer *json, const hr_snapshot *snapshot);
void hr_report_origin(hr_json_writer *json, const hr_thread_family *family);
void hr_report_limits(hr_json_writer *json, const hr_limits *limits);
void hr_report_end(hr_json_writer *json);
