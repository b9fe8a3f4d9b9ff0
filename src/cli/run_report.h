// The file of `headroom run --report`.
#pragma once

// Checks that it can be written, and empties it of an earlier run's report. Returns 0, or prints
// the error and returns the exit status.
int hr_run_prepare_report(void);
