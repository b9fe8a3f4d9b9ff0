// Whole lines of a report, any part of which may be users' text.
#pragma once

#include <stdlib.h>

#include "base/text.h"
#include "cli/terminal.h"

// As fprintf, but through hr_terminal_put(), and with a newline after.
#define HR_PRINT_LINE(out, ...) hr_put_line(out, hr_text_format(__VA_ARGS__))

// For the macro. Frees `line`.
static inline void hr_put_line(FILE *out, char *line) {
  hr_terminal_put(out, line);
  fputc('\n', out);
  free(line);
}
