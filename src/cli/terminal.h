// Users' text on a terminal.
#pragma once

#include <stdio.h>

// Writes `text` with control characters, direction overrides and bytes that are not UTF-8 as
// \xNN. Returns the columns that it takes.
int hr_terminal_put(FILE *stream, const char *text);
