// Strings for the command line. Where memory runs out, these end the program with status 2.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

// A piece of a line. It has no NUL.
typedef struct {
  const char *at;
  size_t length;
} hr_text;

static inline hr_text hr_text_from(hr_text text, size_t offset) {
  return (hr_text){text.at + offset, text.length - offset};
}
hr_text hr_text_of(const char *string);
bool hr_text_contains(hr_text text, const char *word);

// A new string of valid UTF-8, with '?' for each bad byte and ' ' for each tab. Past `most` bytes
// it is cut, with "...".
char *hr_text_copy(hr_text text, size_t most);

// A new string, as from printf.
char *hr_text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// "1,040 KB" or "4,094 MB" (powers of 1024), and "1,357". Use as hr_text_size(n).text.
typedef struct {
  char text[32];
} hr_number_text;
hr_number_text hr_text_size(uint64_t bytes);
hr_number_text hr_text_count(uint64_t count);
