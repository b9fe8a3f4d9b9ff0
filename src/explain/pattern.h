// The patterns in which the tables describe lines. Matching ignores case, and takes linear time.
//
//   %s  any text, up to the first place where the next piece matches    %t  the same, captured
//   %d  a decimal number      %n  captured, with any unit (1040KB, 8 MB) or as "unlimited"
//   %k  captured kilobytes    %p  a process id
//   %x  a hex number          %h  captured
//   %_  blanks                %e  notes that an errno's name or text starts here
//   %$  the end of the line, or a colon or quotation mark
#pragma once

#include "base/text.h"

#define HR_UNLIMITED UINT64_MAX
enum { HR_MOST_CAPTURES = 4 };

// Captures are in the pattern's order; the rest are zero.
typedef struct {
  uint64_t numbers[HR_MOST_CAPTURES];
  hr_text texts[HR_MOST_CAPTURES];
  hr_text error; // from %e to the end of the line
  uint32_t pid;
} hr_captures;

// Whether `line` starts with `pattern`.
bool hr_pattern_starts(const char *pattern, hr_text line, hr_captures *captures);

// Whether `pattern` is anywhere in `line`; or at its start, if the pattern starts with '^'.
bool hr_pattern_find(const char *pattern, hr_text line, hr_captures *captures);

// The longest run of plain characters in `pattern`: every line that matches holds it.
hr_text hr_pattern_anchor(const char *pattern);

static inline char hr_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c); }
static inline bool hr_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool hr_is_blank(char c) { return c == ' ' || c == '\t'; }
