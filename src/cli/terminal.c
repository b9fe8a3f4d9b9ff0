#include "cli/terminal.h"

#include <stdbool.h>
#include <string.h>
#include <wchar.h>

static bool reorders_text(wchar_t c) {
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

int hr_terminal_put(FILE *stream, const char *text) {
  int columns = 0;
  for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
    for (length = 0; text[length] >= ' ' && text[length] <= '~';) length++;
    if (length > 0) {
      columns += (int)fwrite(text, 1, length, stream);
      continue;
    }
    wchar_t c = 0;
    length = mbrtowc(&c, text, left, &(mbstate_t){0});
    int width = length > left || reorders_text(c) ? -1 : wcwidth(c);
    if (width >= 0) {
      fwrite(text, 1, length, stream);
    } else {
      length = 1;
      width = fprintf(stream, "\\x%02x", (unsigned char)*text);
    }
    columns += width;
  }
  return columns;
}
