#include "explain/pattern.h"

#include <string.h>

enum { MOST_DIGITS = 20 };

typedef struct {
  const char *pattern, *at, *end;
  size_t numbers; // captured so far
} position;

static bool is_letter(const position *p, const char *at) {
  return at < p->end && hr_lower(*at) >= 'a' && hr_lower(*at) <= 'z';
}

static bool take_word(position *p, const char *word) {
  const char *at = p->at;
  for (; *word != '\0'; word++, at++) {
    if (at == p->end || hr_lower(*at) != *word) return false;
  }
  p->at = at;
  return true;
}

static bool take_number(position *p, unsigned base, uint64_t *value) {
  if (base == 16) take_word(p, "0x");
  const char *first = p->at;
  for (*value = 0; p->at < p->end && p->at - first < MOST_DIGITS; p->at++) {
    char c = hr_lower(*p->at);
    unsigned digit = hr_is_digit(c) ? (unsigned)(c - '0')
                     : c >= 'a'     ? (unsigned)(c - 'a' + 10)
                                    : base;
    if (digit >= base) break;
    *value = *value * base + digit;
  }
  return p->at > first;
}

static bool take_amount(position *p, bool in_kilobytes, uint64_t *value) {
  *value = HR_UNLIMITED;
  if (take_word(p, "unlimited") || take_word(p, "infinity")) return true;
  if (!take_number(p, 10, value)) return false;
  if (in_kilobytes) {
    *value <<= 10;
    return true;
  }
  position unit = *p;
  take_word(&unit, " ");
  unsigned shift = take_word(&unit, "k")   ? 10
                   : take_word(&unit, "m") ? 20
                   : take_word(&unit, "g") ? 30
                                           : 0;
  if ((take_word(&unit, "b") || shift > 0) && !is_letter(p, unit.at)) {
    *value <<= shift;
    *p = unit;
  }
  return true;
}

static bool take_directive(position *p, char directive, hr_captures *captures) {
  uint64_t value = 0;
  const char *first = p->at;
  switch (directive) {
    case 'd':
    case 'x':
      return take_number(p, directive == 'd' ? 10 : 16, &value);
    case 'h':
      return take_number(p, 16, &captures->numbers[p->numbers++]);
    case 'n':
    case 'k':
      return take_amount(p, directive == 'k', &captures->numbers[p->numbers++]);
    case 'p':
      if (!take_number(p, 10, &value) || value > INT32_MAX) return false;
      captures->pid = (uint32_t)value;
      return true;
    case '_':
      while (p->at < p->end && hr_is_blank(*p->at)) p->at++;
      return p->at > first;
    case 'e':
      captures->error = (hr_text){p->at, (size_t)(p->end - p->at)};
      return true;
    default:
      return p->at == p->end || strchr(":\"'`", *p->at) != NULL;
  }
}

// Matches the pattern up to its next %s or %t, or its end. Moves `from` only if it matches.
static bool take_piece(position *from, hr_captures *captures) {
  position p = *from;
  for (; *p.pattern != '\0'; p.pattern++) {
    if (*p.pattern != '%') {
      if (p.at == p.end || hr_lower(*p.at++) != hr_lower(*p.pattern)) return false;
    } else if (p.pattern[1] == 's' || p.pattern[1] == 't') {
      break;
    } else if (!take_directive(&p, *++p.pattern, captures)) {
      return false;
    }
  }
  *from = p;
  return true;
}

// Finds the next piece further on. Gives the text before it.
static bool find_piece(position *p, hr_captures *captures, hr_text *skipped) {
  const char *first = p->at;
  char wanted = hr_lower(*p->pattern);
  if (wanted == '\0') p->at = p->end;
  for (;; p->at++) {
    if (wanted != '%') {
      while (p->at < p->end && hr_lower(*p->at) != wanted) p->at++;
    }
    *skipped = (hr_text){first, (size_t)(p->at - first)};
    if (take_piece(p, captures)) return true;
    if (p->at == p->end) return false;
  }
}

static bool match(const char *pattern, bool anchored, hr_text line, hr_captures *captures) {
  position p = {pattern, line.at, line.at + line.length, 0};
  hr_text skipped;
  *captures = (hr_captures){0};
  if (!(anchored ? take_piece(&p, captures) : find_piece(&p, captures, &skipped))) return false;
  for (size_t texts = 0; *p.pattern != '\0';) {
    bool captured = p.pattern[1] == 't';
    p.pattern += 2;
    if (!find_piece(&p, captures, captured ? &captures->texts[texts++] : &skipped)) return false;
  }
  return true;
}

bool hr_pattern_starts(const char *pattern, hr_text line, hr_captures *captures) {
  for (size_t i = 0; pattern[i] != '\0' && pattern[i] != '%';
       i++) { // most lines fail here, cheaply
    if (i == line.length || hr_lower(line.at[i]) != hr_lower(pattern[i])) return false;
  }
  return match(pattern, true, line, captures);
}

bool hr_pattern_find(const char *pattern, hr_text line, hr_captures *captures) {
  return *pattern == '^' ? match(pattern + 1, true, line, captures)
                         : match(pattern, false, line, captures);
}

hr_text hr_pattern_anchor(const char *pattern) {
  hr_text longest = {pattern, 0};
  for (pattern += *pattern == '^'; *pattern != '\0';) {
    size_t length = strcspn(pattern, "%");
    if (length > longest.length) longest = (hr_text){pattern, length};
    pattern += length + (pattern[length] == '%' ? 2 : 0);
  }
  return longest;
}
