#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { LAST_CODE_POINT = 0x10ffff };

hr_text hr_text_of(const char *string) { return (hr_text){string, strlen(string)}; }

bool hr_text_contains(hr_text text, const char *word) {
  return text.length > 0 && memmem(text.at, text.length, word, strlen(word)) != NULL;
}

char *hr_text_copy(hr_text text, size_t most) {
  size_t kept = text.length < most ? text.length : most, at = 0;
  char *copy = hr_zeroed(kept + sizeof "...", 1);
  while (at < kept) {
    wchar_t c = (unsigned char)text.at[at];
    size_t length = c < 0x80 ? 1 : mbrtowc(&c, text.at + at, kept - at, &(mbstate_t){0});
    if (c == 0 || length > kept - at || c > LAST_CODE_POINT) {
      copy[at++] = '?';
    } else if (c == '\t') {
      copy[at++] = ' ';
    } else {
      while (length-- > 0) copy[at] = text.at[at], at++;
    }
  }
  if (kept < text.length) memcpy(copy + kept, "...", sizeof "...");
  return copy;
}

char *hr_text_format(const char *format, ...) {
  char *string = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&string, format, arguments);
  va_end(arguments);
  return hr_required(length < 0 ? NULL : string);
}

hr_number_text hr_text_count(uint64_t count) {
  char digits[24];
  int left = snprintf(digits, sizeof digits, "%" PRIu64, count);
  hr_number_text number = {{0}};
  char *out = number.text;
  for (const char *digit = digits; left-- > 0; digit++) {
    *out++ = *digit;
    if (left > 0 && left % 3 == 0) *out++ = ',';
  }
  return number;
}

hr_number_text hr_text_size(uint64_t bytes) {
  static const char units[][4] = {" B", " KB", " MB", " GB", " TB"};
  enum { MOST_IN_A_UNIT = 9999 };
  size_t unit = 0;
  while (unit < 4 && (bytes > MOST_IN_A_UNIT || (bytes > 0 && bytes % 1024 == 0 && unit < 2))) {
    bytes = bytes / 1024 + (bytes % 1024 >= 512);
    unit++;
  }
  hr_number_text number = hr_text_count(bytes);
  memcpy(number.text + strlen(number.text), units[unit], sizeof *units);
  return number;
}
