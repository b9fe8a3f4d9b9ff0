// A line of the input, kept as evidence.
#pragma once

#include "base/text.h"

enum { HR_LONGEST_QUOTE = 1000, HR_LONGEST_NAME = 200 };
enum {
  HR_SAME_MOMENT_SECONDS = 60,   // lines this close may explain each other
  HR_LONG_SILENCE_SECONDS = 600, // lines further apart are not of one failure
};

typedef struct {
  const char *file; // owned by the record
  uint64_t line;    // from 1; 0 in a file that has no lines
} hr_place;

typedef struct {
  hr_place place;
  char *text;
  int64_t seconds; // as hr_log_line_seconds() gives
} hr_quote;

// Whether both times are known, and further apart than `seconds`.
static inline bool hr_times_differ(int64_t a, int64_t b, int64_t seconds) {
  return a != 0 && b != 0 && (a - b > seconds || b - a > seconds);
}
