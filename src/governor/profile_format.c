#include "governor/profile_format.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char kinds[][17] = {"", "family", "app", "heap", "switch", "headroom-profile"};

typedef struct {
  char key[12];
  uint8_t offset;
  uint8_t text_size; // 0 for a number
} field;

#define NUMBER(name) \
  { #name, offsetof(hr_fact, name), 0 }
#define TEXT(name) \
  { #name, offsetof(hr_fact, name), sizeof((hr_fact){0}).name }

static const field fields[] = {
    TEXT(name),          TEXT(library),    NUMBER(site),     NUMBER(start),   NUMBER(full_kb),
    NUMBER(floor_kb),    NUMBER(least_kb), NUMBER(peak_kb),  NUMBER(runaway), NUMBER(threads),
    NUMBER(overflow_kb), NUMBER(created),  NUMBER(disabled), NUMBER(deaths),
};
#define FIELDS_END (fields + sizeof fields / sizeof *fields)

typedef struct {
  const char *start, *end;
} word;

static bool is_blank(char c) { return (unsigned char)c <= ' '; }

static bool next_word(word *at, const char *end) {
  for (at->start = at->end; at->start < end && is_blank(*at->start);) at->start++;
  for (at->end = at->start; at->end < end && !is_blank(*at->end);) at->end++;
  return at->start < end;
}

static bool is_word(word text, const char *known) {
  size_t length = (size_t)(text.end - text.start);
  return length == strlen(known) && strncasecmp(text.start, known, length) == 0;
}

static bool parse_number(word text, unsigned base, uint32_t *number) {
  uint64_t value = 0;
  for (const char *c = text.start; c < text.end; c++) {
    unsigned letter = (unsigned)((*c | 0x20) - 'a');
    unsigned digit = *c >= '0' && *c <= '9' ? (unsigned)(*c - '0')
                     : letter < 6           ? letter + 10
                                            : base;
    value = value * base + digit;
    if (digit >= base || value > UINT32_MAX) return false;
  }
  *number = (uint32_t)value;
  return text.start < text.end;
}

static bool parse_text(word text, char *out, size_t size) {
  memset(out, 0, size);
  for (const char *c = text.start; c < text.end; c++) {
    uint32_t byte = (unsigned char)*c;
    if (*c == '%') {
      if (text.end - c < 3 || !parse_number((word){c + 1, c + 3}, 16, &byte)) return false;
      c += 2;
    }
    if (byte == 0 || --size == 0) return false;
    *out++ = (char)byte;
  }
  return true;
}

static bool parse_pair(word pair, hr_fact *fact) {
  const char *equals = memchr(pair.start, '=', (size_t)(pair.end - pair.start));
  if (equals == NULL) return false;
  word value = {equals + 1, pair.end};
  for (const field *f = fields; f < FIELDS_END; f++) {
    if (!is_word((word){pair.start, equals}, f->key)) continue;
    void *place = (char *)fact + f->offset;
    return f->text_size ? parse_text(value, place, f->text_size) : parse_number(value, 10, place);
  }
  return true;
}

// The kind is the last one named before the first pair, since a log's prefix may name another.
bool hr_fact_parse(const char *line, size_t length, hr_fact *fact) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  const char *end = line + length;
  if (length >= 3 && memcmp(line, byte_order_mark, 3) == 0) line += 3;
  *fact = (hr_fact){0};
  bool good = true, begun = false;
  for (word at = {line, line}; good && next_word(&at, end);) {
    if (fact->kind == HR_FACT_HEADER) {
      good = begun = parse_number(at, 10, &fact->version);
      break;
    }
    if (fact->kind != HR_FACT_NONE &&
        (begun || memchr(at.start, '=', (size_t)(at.end - at.start)))) {
      good = parse_pair(at, fact);
      begun = true;
      continue;
    }
    fact->kind = HR_FACT_HEADER;
    while (fact->kind != HR_FACT_NONE && !is_word(at, kinds[fact->kind])) fact->kind--;
  }
  if (!good || !begun) *fact = (hr_fact){0};
  return good;
}

static char *format_text(char *out, const char *text) {
  for (; *text != '\0'; text++) {
    bool plain = *text > ' ' && *text <= '~' && *text != '%';
    out += snprintf(out, sizeof "%00", plain ? "%c" : "%%%02X", (unsigned char)*text);
  }
  return out;
}

size_t hr_fact_format(const hr_fact *fact, char line[HR_PROFILE_LINE_SIZE]) {
  char *out = stpcpy(line, kinds[fact->kind]);
  bool says_anything = false;
  for (const field *f = fields; f < FIELDS_END; f++) {
    const char *place = (const char *)fact + f->offset;
    size_t room = (size_t)(line + HR_PROFILE_LINE_SIZE - out);
    if (f->text_size != 0 && *place != '\0') {
      out = format_text(out + snprintf(out, room, " %s=", f->key), place);
    } else if (f->text_size == 0 && *(const uint32_t *)place != 0) {
      out += snprintf(out, room, " %s=%u", f->key, (unsigned)*(const uint32_t *)place);
      says_anything = true;
    }
  }
  *out++ = '\n';
  return says_anything ? (size_t)(out - line) : 0;
}

int hr_fact_compare(const hr_fact *a, const hr_fact *b) {
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  if (a->start != b->start) return a->start < b->start ? -1 : 1;
  if (a->site != b->site) return a->site < b->site ? -1 : 1;
  // A native family's name is only a label, which comes late or never.
  return a->library[0] || b->library[0] ? strcmp(a->library, b->library) : strcmp(a->name, b->name);
}

void hr_fact_merge(hr_fact *into, const hr_fact *from) {
  // A native family's members may differ in name, and the one that overflowed matters most.
  int order = (from->overflow_kb != 0) - (into->overflow_kb != 0);
  if (order == 0) order = strcmp(from->name, into->name);
  if (order > 0) memcpy(into->name, from->name, sizeof into->name);
  for (size_t at = offsetof(hr_fact, full_kb); at < offsetof(hr_fact, least_kb);
       at += sizeof(uint32_t)) {
    uint32_t *ours = (uint32_t *)((char *)into + at);
    uint32_t theirs = *(const uint32_t *)((const char *)from + at);
    if (theirs > *ours) *ours = theirs;
  }
  if (from->least_kb - 1 < into->least_kb - 1) into->least_kb = from->least_kb; // 0 means none
}

uint64_t hr_fact_heap_floor(const hr_fact *heap) {
  return UINT64_C(2) * 1024 *
         (heap->peak_kb > heap->overflow_kb ? heap->peak_kb : heap->overflow_kb);
}

void hr_fact_pattern(const hr_fact *family, char pattern[HR_PROFILE_PATTERN_SIZE]) {
  bool named = family->name[0] != '\0';
  const char *text = named ? family->name : family->library;
  size_t most = (named ? sizeof family->name : sizeof family->library) - 1, length = strlen(text);
  char *out = stpcpy(pattern, named ? "" : "lib:");
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)text[i];
    bool misread = (c == ' ' && (i == 0 || i == length - 1)) || (c == ':' && i == strlen("lib"));
    // Whether '?' is a byte or a character depends on the program's locale.
    *out++ = (char)(c > '~' ? '*' : c < ' ' || misread || strchr("*[\\;'\"", c) ? '?' : c);
  }
  stpcpy(out, length == most ? "*" : ""); // it may have been cut
}

hr_fact *hr_profile_find(hr_profile *profile, const hr_fact *subject) {
  for (hr_fact *fact = profile->facts; fact < profile->facts + profile->count; fact++) {
    if (hr_fact_compare(fact, subject) == 0) return fact;
  }
  return NULL;
}

static uint32_t worth(const hr_fact *fact) {
  if (fact->kind != HR_FACT_FAMILY)
    return fact->kind != HR_FACT_APP || fact->deaths ? UINT32_MAX : 0;
  return fact->overflow_kb != 0 ? UINT32_MAX - 1 : fact->peak_kb / 2;
}

hr_fact *hr_profile_add(hr_profile *profile, const hr_fact *fact) {
  hr_fact *place = hr_profile_find(profile, fact);
  if (place != NULL) {
    hr_fact_merge(place, fact);
    return place;
  }
  if (profile->count < HR_PROFILE_MOST_FACTS) {
    place = &profile->facts[profile->count++];
  } else {
    place = profile->facts;
    for (hr_fact *other = place; other < profile->facts + profile->count; other++) {
      if (worth(other) < worth(place)) place = other;
    }
    if (worth(place) > worth(fact)) return NULL;
  }
  *place = *fact;
  return place;
}
