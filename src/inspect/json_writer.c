#include "inspect/json_writer.h"

#include <stdio.h>

enum { REPLACEMENT = 0xfffd, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };

static void flush(hr_json_writer *json) {
  json->write(json->buffer, json->held, json->context);
  json->held = 0;
}

static void put_char(hr_json_writer *json, char c) {
  if (json->held == sizeof json->buffer) flush(json);
  json->buffer[json->held++] = c;
}

static void put(hr_json_writer *json, const char *text) {
  while (*text) put_char(json, *text++);
}

static void put_formatted(hr_json_writer *json, const char *format, unsigned long long number) {
  char text[24];
  snprintf(text, sizeof text, format, number);
  put(json, text);
}

static void begin_value(hr_json_writer *json, const char *key) {
  if (json->after_value) put_char(json, ',');
  json->after_value = true;
  if (key == NULL) return;
  put_char(json, '"');
  put(json, key);
  put(json, "\":");
}

void hr_json_open(hr_json_writer *json, const char *key, char bracket) {
  begin_value(json, key);
  put_char(json, bracket);
  json->after_value = false;
}

void hr_json_close(hr_json_writer *json, char bracket) {
  put_char(json, bracket);
  json->after_value = true;
}

// Takes one character off the text. Surrogates pass, since JNI writes them in pairs.
static uint32_t decode(const unsigned char **text) {
  static const uint32_t least[] = {0x80, 0x800, 0x10000};
  uint32_t c = *(*text)++;
  if (c < 0x80) return c;
  if (c < 0xc0 || c >= 0xf8) return REPLACEMENT;
  unsigned more = c < 0xe0 ? 1 : c < 0xf0 ? 2 : 3;
  c &= 0x3fU >> more;
  for (unsigned i = 0; i < more; i++) {
    if ((**text & 0xc0) != 0x80) return REPLACEMENT;
    c = c << 6 | (*(*text)++ & 0x3fU);
  }
  return c < least[more - 1] || c > 0x10ffff ? REPLACEMENT : c;
}

const char *hr_json_text_until(hr_json_writer *json, const char *key, const char *text, char end) {
  const unsigned char *at = (const unsigned char *)text;
  begin_value(json, key);
  put_char(json, '"');
  while (*at != '\0' && *at != (unsigned char)end) {
    uint32_t c = decode(&at);
    if (c - HIGH_SURROGATE < 2 * SURROGATES) {
      const unsigned char *after_pair = at;
      uint32_t low = *at ? decode(&after_pair) - LOW_SURROGATE : SURROGATES;
      bool is_pair = c < LOW_SURROGATE && low < SURROGATES;
      c = is_pair ? 0x10000 + (c - HIGH_SURROGATE) * SURROGATES + low : REPLACEMENT;
      if (is_pair) at = after_pair;
    }
    if (c >= 0x10000) {
      put_formatted(json, "\\u%04llx", HIGH_SURROGATE + (c - 0x10000) / SURROGATES);
      c = LOW_SURROGATE + c % SURROGATES;
    }
    if (c == '"' || c == '\\') put_char(json, '\\');
    if (c >= ' ' && c <= '~') {
      put_char(json, (char)c);
    } else {
      put_formatted(json, "\\u%04llx", c);
    }
  }
  put_char(json, '"');
  return (const char *)at + (*at != '\0');
}

void hr_json_text(hr_json_writer *json, const char *key, const char *text) {
  if (text) {
    hr_json_text_until(json, key, text, '\0');
  } else {
    hr_json_number(json, key, HR_UNKNOWN);
  }
}

void hr_json_number(hr_json_writer *json, const char *key, hr_word number) {
  begin_value(json, key);
  put_formatted(json, number == HR_UNKNOWN ? "null" : "%llu", number);
}

void hr_json_signed(hr_json_writer *json, const char *key, int32_t number) {
  begin_value(json, key);
  uint32_t magnitude = number < 0 ? 0U - (uint32_t)number : (uint32_t)number;
  put_formatted(json, number < 0 ? "-%llu" : "%llu", magnitude);
}

void hr_json_address(hr_json_writer *json, const char *key, hr_word address) {
  begin_value(json, key);
  put_formatted(json, "\"0x%llx\"", address);
}

void hr_json_bool(hr_json_writer *json, const char *key, bool value) {
  begin_value(json, key);
  put(json, value ? "true" : "false");
}

void hr_json_finish(hr_json_writer *json) {
  put_char(json, '\n');
  flush(json);
}
