// This process's own report, on request and in the file of the `report` option. None of this takes
// the governor's lock or calls malloc.
#pragma once

#include "governor/planner.h"

// Passes the report to `write`, in pieces. Returns 0, or an errno.
int hr_report_self(void (*write)(const char *text, size_t length, void *context), void *context);

// A call has finally failed: saves the report, if there is a file for it. It keeps errno.
void hr_report_failure(const hr_request *request);
