#include "explain/log_line.h"

#include <string.h>

#include "explain/pattern.h"

enum { LONGEST_TAG = 128, ESCAPE = 0x1b };

typedef struct {
  const char *at, *end;
} cursor;

static char peek(const cursor *c, size_t ahead) {
  return (char)(ahead < (size_t)(c->end - c->at) ? c->at[ahead] : '\0');
}

static bool take(cursor *c, char wanted) {
  if (c->at == c->end || *c->at != wanted) return false;
  c->at++;
  return true;
}

static bool take_blanks(cursor *c) {
  const char *first = c->at;
  while (c->at < c->end && hr_is_blank(*c->at)) c->at++;
  return c->at > first;
}

static bool take_id(cursor *c, uint32_t *id) {
  enum { MOST_DIGITS = 9 };
  const char *first = c->at;
  uint32_t value = 0;
  while (c->at < c->end && hr_is_digit(*c->at)) value = value * 10 + (uint32_t)(*c->at++ - '0');
  *id = value;
  return c->at > first && c->at - first <= MOST_DIGITS;
}

static hr_text take_word(cursor *c) {
  const char *first = c->at;
  while (c->at < c->end && !hr_is_blank(*c->at)) c->at++;
  hr_text word = {first, (size_t)(c->at - first)};
  take_blanks(c);
  return word;
}

static bool is_level(char c) {
  return c == 'I' || c == 'D' || c == 'W' || c == 'E' || c == 'V' || c == 'F' || c == 'A';
}

// A level's letter, when `after` follows it.
static bool take_level(cursor *c, char after, hr_log_line *line) {
  if (!is_level(peek(c, 0)) || peek(c, 1) != after) return false;
  line->level = *c->at;
  c->at += 2;
  return true;
}

static const char *find(const cursor *c, char wanted) {
  size_t left = (size_t)(c->end - c->at);
  return memchr(c->at, wanted, left < LONGEST_TAG ? left : LONGEST_TAG);
}

// Moves past "tag: ", and gives where the colon is. A tag may hold colons of its own.
static const char *take_tag(cursor *c) {
  for (cursor rest = *c; (rest.at = find(&rest, ':')) != NULL && rest.at - c->at < LONGEST_TAG;) {
    rest.at++;
    if (rest.at == rest.end || hr_is_blank(*rest.at)) {
      c->at = rest.at;
      return rest.at - 1;
    }
  }
  return NULL;
}

static int month_named(hr_text text) {
  static const char names[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const char *name = text.length > 3 && text.at[3] == ' ' ? memmem(names, 36, text.at, 3) : NULL;
  return name && (name - names) % 3 == 0 ? (int)(name - names) / 3 + 1 : 0;
}

// "[   12.345678]", as dmesg has it.
static bool take_uptime(cursor *c) {
  uint32_t unused;
  if (!take(c, '[')) return false;
  take_blanks(c);
  if (!take_id(c, &unused) || !take(c, '.') || !take_id(c, &unused) || !take(c, ']')) return false;
  take_blanks(c);
  return true;
}

// "01-02 03:04:05.678", with a year, a 'T' or a zone; "Jan  2 03:04:05"; or seconds, as "12.345".
static bool take_time(cursor *from, hr_log_line *line) {
  cursor c = *from;
  if (peek(&c, 2) == '-' && peek(&c, 8) == ':' && peek(&c, 18) == ' ') {
    c.at += sizeof "01-02 03:04:05.678" - 1; // logcat's default, which speed depends on
    take_blanks(&c);
  } else if (hr_is_digit(peek(&c, 0))) {
    bool dated = peek(&c, 2) == '-' || (peek(&c, 4) == '-' && peek(&c, 7) == '-');
    uint32_t seconds;
    cursor number = c;
    take_id(&number, &seconds);
    if (!dated && !(peek(&number, 0) == '.' && hr_is_digit(peek(&number, 3)))) return false;
    take_word(&c);
    if (dated && peek(&c, 2) == ':') take_word(&c);
  } else if (peek(&c, 9) == ':' && month_named((hr_text){c.at, (size_t)(c.end - c.at)})) {
    for (int i = 0; i < 3; i++) take_word(&c);
  } else if (!take_uptime(&c)) {
    return false;
  }
  line->time = (hr_text){from->at, (size_t)(c.at - from->at)};
  if ((peek(&c, 0) == '+' || peek(&c, 0) == '-') && hr_is_digit(peek(&c, 4))) take_word(&c);
  *from = c;
  return true;
}

// "W/tag( 123): " and "W/tag: ", where a uid may precede the pid.
static bool take_brief(cursor *c, hr_log_line *line) {
  if (!take_level(c, '/', line)) return false;
  const char *tag = c->at, *open = find(c, '('), *colon = find(c, ':');
  if (open && colon && open < colon) {
    cursor id = {open + 1, c->end};
    const char *close = find(&id, ')');
    if (close && close > colon) c->at = close; // that colon was the uid's
  }
  if ((colon = take_tag(c)) == NULL) return false;
  if (colon > tag && colon[-1] == ')') {
    cursor id = {colon - 1, colon - 1};
    while (id.at > tag && hr_is_digit(id.at[-1])) id.at--;
    take_id(&id, &line->pid);
  }
  return true;
}

// "W(  123) " and "W(  123:  124) ".
static bool take_process(cursor *c, hr_log_line *line) {
  if (!take_level(c, '(', line)) return false;
  const char *close = find(c, ')');
  take_blanks(c);
  if (close == NULL || !take_id(c, &line->pid)) return false;
  c->at = close + 1;
  return true;
}

// "[uid] pid tid W tag: ".
static bool take_threadtime(cursor *c, hr_log_line *line) {
  uint32_t first = 0, second = 0;
  if (!take_id(c, &first) || !take_blanks(c)) take_word(c); // a uid by name
  for (int i = 0; i < 2 && !is_level(peek(c, 0)); i++) {
    if (i > 0) first = second;
    if (!take_id(c, &second) || !take_blanks(c)) return false;
  }
  line->pid = first;
  if (second == 0 || !take_level(c, ' ', line)) return false;
  take_tag(c);
  return true;
}

// "123-124/com.app W/tag: ", and from 2022 "123-124  tag  com.app  W  ".
static bool take_studio(cursor *c, hr_log_line *line) {
  enum { MOST_COLUMNS = 8 };
  uint32_t pid, tid;
  if (!take_id(c, &pid) || !take(c, '-') || !take_id(c, &tid)) return false;
  bool found = false;
  if (take(c, '/')) {
    line->process = take_word(c);
    found = take_brief(c, line);
  } else if (take_blanks(c)) {
    for (int column = 0; column < MOST_COLUMNS && !found; column++) {
      hr_text word = take_word(c);
      found = word.length == 1 && is_level(*word.at);
      if (found) line->level = *word.at;
      if (!found && column > 0) line->process = word;
    }
  }
  line->pid = pid;
  if (line->process.length < 2) line->process.length = 0; // "?" is unknown
  return found;
}

// "host name[123]: " and "host kernel: ".
static bool take_journal(cursor *c, hr_log_line *line) {
  take_word(c);
  hr_text name = take_word(c);
  hr_captures captures;
  if (hr_pattern_starts("kernel:", name, &captures)) return true;
  if (!hr_pattern_starts("%t[%p]:", name, &captures)) return false;
  line->process = captures.texts[0];
  line->pid = captures.pid;
  return true;
}

// "[ time [uid:] pid: tid W/tag ]".
static bool take_long_header(cursor *c, hr_log_line *line) {
  if (!take(c, '[') || !take_blanks(c) || c->end[-1] != ']' || !take_time(c, line)) return false;
  for (const char *colon; (colon = find(c, ':')) != NULL && !take_level(c, '/', line);) {
    if (!take_id(c, &line->pid)) line->pid = 0;
    c->at = colon + 1;
    take_blanks(c);
    cursor rest = *c;
    take_word(&rest);
    if (take_level(&rest, '/', line)) break;
  }
  c->at = c->end;
  return line->level != 0;
}

// "dalvikvm W time pid tid ".
static bool take_host_art(cursor *c, hr_log_line *line) {
  take_word(c);
  if (!take_level(c, ' ', line) || !take_time(c, line) || !take_id(c, &line->pid)) return false;
  take_blanks(c);
  return take_word(c).length > 0;
}

// "runtime.cc:669] ", which ART puts before each line of an abort's dump, and on Linux of all.
static void skip_source_place(cursor *from) {
  enum { SHORTEST = sizeof "a.cc:1" - 1 };
  if (peek(from, 0) < 'a' || from->end - from->at < SHORTEST) return;
  cursor c = *from;
  while (c.at < c.end && (*c.at >= '_' || *c.at == '-')) c.at++;
  uint32_t number;
  if (!take(&c, '.') || (peek(&c, 0) != 'h' && peek(&c, 0) != 'c')) return;
  c.at += peek(&c, 1) == 'c' ? 2 : 1;
  if (!take(&c, ':') || !take_id(&c, &number)) return;
  take(&c, ']');
  take_blanks(&c);
  *from = c;
}

// Applies `form` only if the whole of it fits.
static inline bool attempt(bool (*form)(cursor *, hr_log_line *), cursor *c, hr_log_line *line) {
  cursor start = *c;
  if (form(c, line)) return true;
  *c = start;
  line->pid = 0;
  line->level = 0;
  line->process.length = 0;
  return false;
}

static hr_log_format take_prefix(cursor *c, hr_log_line *line) {
  if (take_time(c, line)) {
    if (attempt(take_threadtime, c, line) || attempt(take_studio, c, line) ||
        attempt(take_brief, c, line)) {
      return HR_LOG_LOGCAT;
    }
    return attempt(take_journal, c, line) ? HR_LOG_JOURNAL : HR_LOG_STAMPED;
  }
  if (attempt(take_brief, c, line) || attempt(take_process, c, line) ||
      attempt(take_studio, c, line)) {
    return HR_LOG_LOGCAT;
  }
  if (attempt(take_long_header, c, line)) return HR_LOG_LOGCAT_HEADER;
  if (attempt(take_host_art, c, line)) return HR_LOG_HOST_ART;
  line->time.length = 0;
  return HR_LOG_BARE;
}

static void trim(cursor *c) {
  static const char byte_order_mark[] = "\xef\xbb\xbf", reset_colour[] = "\x1b[0m";
  while (c->at < c->end) {
    const char *colour_end = *c->at == ESCAPE ? find(c, 'm') : NULL;
    if (colour_end != NULL) {
      c->at = colour_end + 1;
    } else if (hr_is_blank(*c->at) || *c->at == '>' || *c->at == '`') {
      c->at++;
    } else if (c->end - c->at >= 3 && memcmp(c->at, byte_order_mark, 3) == 0) {
      c->at += 3;
    } else {
      break;
    }
  }
  while (c->end > c->at && (hr_is_blank(c->end[-1]) || c->end[-1] == '\r')) c->end--;
  if (c->end - c->at >= 4 && memcmp(c->end - 4, reset_colour, 4) == 0) c->end -= 4;
}

void hr_log_line_parse(hr_text text, hr_log_line *line) {
  cursor c = {text.at, text.at + text.length};
  trim(&c);
  *line = (hr_log_line){.whole = {c.at, (size_t)(c.end - c.at)}};
  line->format = take_prefix(&c, line);
  take_blanks(&c);
  skip_source_place(&c);
  line->body = (hr_text){c.at, (size_t)(c.end - c.at)};
}

int64_t hr_log_line_seconds(hr_text time) {
  enum { MOST_FIELDS = 6, YEAR_DIGITS = 4 };
  static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  if (time.length == 0) return 0;
  uint32_t fields[MOST_FIELDS] = {(uint32_t)month_named(time)};
  size_t count = fields[0] != 0;
  cursor c = {time.at, time.at + time.length};
  if (peek(&c, YEAR_DIGITS) == '-') c.at += YEAR_DIGITS;
  while (c.at < c.end && count < 5) {
    if (hr_is_digit(*c.at)) {
      take_id(&c, &fields[count++]);
    } else {
      c.at++;
    }
  }
  if (count < 5 || fields[0] < 1 || fields[0] > 12) return 0;
  int64_t days = (int64_t)days_before[fields[0] - 1] + fields[1];
  return ((days * 24 + fields[2]) * 60 + fields[3]) * 60 + fields[4];
}
