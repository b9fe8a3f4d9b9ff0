#include "governor/size.h"

#include <stdio.h>
#include <string.h>

static bool take_letter(const char **at, const char *end, char lower) {
  if (*at == end || (**at | 0x20) != lower) return false;
  ++*at;
  return true;
}

static void skip_blanks(const char **at, const char *end) {
  while (*at < end && **at != '\0' && strchr(" \t\r\n", **at) != NULL) ++*at;
}

// Appends digits to *number, and returns ten to the power of their count.
static uint64_t take_digits(const char **at, const char *end, uint64_t *number) {
  uint64_t scale = 1;
  for (; *at < end && **at >= '0' && **at <= '9'; ++*at, scale *= 10) {
    if (*number > HR_MOST_SIZE || scale > HR_MOST_SIZE) break;
    *number = *number * 10 + (uint64_t)(**at - '0');
  }
  return scale;
}

bool hr_size_parse(const char *text, size_t length, size_t *size) {
  const char *at = text, *end = text + length;
  uint64_t number = 0, divisor = 1;
  skip_blanks(&at, end);
  if (take_digits(&at, end, &number) == 1) return false;
  if (at < end && *at == '.') {
    at++;
    divisor = take_digits(&at, end, &number);
  }
  skip_blanks(&at, end);
  unsigned shift = 0;
  for (unsigned i = 0; i < 3 && shift == 0; i++) {
    if (take_letter(&at, end, "kmg"[i])) shift = 10 * (i + 1);
  }
  if (shift != 0) take_letter(&at, end, 'i');
  take_letter(&at, end, 'b');
  skip_blanks(&at, end);
  uint64_t bytes = (number << shift) / divisor;
  if (at != end || bytes > HR_MOST_SIZE) return false;
  *size = (size_t)bytes;
  return true;
}

hr_size_string hr_size_text(uint64_t size) {
  if (size >= 10 << 20) size &= ~((UINT64_C(1) << 20) - 1);
  unsigned unit = 0;
  for (; unit < 3 && size != 0 && size % 1024 == 0; unit++) size /= 1024;
  hr_size_string string;
  snprintf(string.text, sizeof string.text, "%llu%.*s", (unsigned long long)size, unit != 0,
           &" KMG"[unit]);
  return string;
}
