// The flags of `headroom run`, which reach the library as HEADROOM_* variables.
#pragma once

// Checks the variables and the flags, and exports the flags. Sets *command to the index of the
// command; if it leaves that 0, it returns the exit status.
int hr_run_read_options(int argc, char **argv, int *command);
