// What the commands share. Each gets its own name as argv[0], and returns the exit status.
#pragma once

enum { HR_EXIT_USAGE = 2 }; // bad usage, or input that cannot be read

// Prints "headroom: MESSAGE" on standard error, with control characters escaped, so that users'
// text may be passed in. Returns HR_EXIT_USAGE.
int hr_cli_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define HR_COMMAND(name, arguments, summary) int hr_cli_##name(int argc, char **argv);
#include "cli/commands.def"
#undef HR_COMMAND
