#include "inspect/json_writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

static void put_formatted(hr_json_writer *json, const char *format, hr_word number) {
  char text[24];
  snprintf(text, sizeof text, format, number);
  put(json, text);
}

static void put_number(hr_json_writer *json, hr_word number) {
  put_formatted(json, number == HR_UNKNOWN ? "null" : "%zu", number);
}

// Writes a comma if one is due, and the key if it has a length.
static void begin_value(hr_json_writer *json, const char *key, size_t length) {
  if (json->after_value) put_char(json, ',');
  json->after_value = true;
  if (length == 0) return;
  put_char(json, '"');
  while (length-- > 0) put_char(json, *key++);
  put(json, "\":");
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

static const char *put_text(hr_json_writer *json, const char *text, char end) {
  const unsigned char *at = (const unsigned char *)text;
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
      put_formatted(json, "\\u%04zx", HIGH_SURROGATE + (c - 0x10000) / SURROGATES);
      c = LOW_SURROGATE + c % SURROGATES;
    }
    if (c == '"' || c == '\\') put_char(json, '\\');
    if (c >= ' ' && c <= '~') {
      put_char(json, (char)c);
    } else {
      put_formatted(json, "\\u%04zx", c);
    }
  }
  put_char(json, '"');
  return (const char *)at + (*at != '\0');
}

const char *hr_json_text_until(hr_json_writer *json, const char *text, char end) {
  begin_value(json, NULL, 0);
  return put_text(json, text, end);
}

void hr_json_number(hr_json_writer *json, const char *key, hr_word number) {
  begin_value(json, key, strlen(key));
  put_number(json, number);
}

// `conversion` is what follows the '%'.
static void put_argument(hr_json_writer *json, const char *conversion, va_list *arguments) {
  if (*conversion == 's') {
    const char *text = va_arg(*arguments, const char *);
    text ? (void)put_text(json, text, '\0') : put_number(json, HR_UNKNOWN);
  } else if (*conversion == 'z') {
    hr_word word = va_arg(*arguments, hr_word);
    conversion[1] == 'x' ? put_formatted(json, "\"0x%zx\"", word) : put_number(json, word);
  } else if (*conversion == 'i') {
    put(json, va_arg(*arguments, int) ? "true" : "false");
  } else {
    unsigned number = va_arg(*arguments, unsigned);
    bool is_negative = *conversion == 'd' && (int)number < 0;
    put_formatted(json, is_negative ? "-%zu" : "%zu", is_negative ? 0U - number : number);
  }
}

void hr_json_put(hr_json_writer *json, const char *layout, ...) {
  va_list arguments;
  va_start(arguments, layout);
  for (const char *item = layout; item != NULL;
       item = strchr(item, ' ') ? strchr(item, ' ') + 1 : NULL) {
    size_t key_length = 0;
    while (item[key_length] >= '_' && item[key_length] <= 'z') key_length++;
    const char *value = item + key_length + (key_length > 0);
    bool closes = *value == '}' || *value == ']';
    if (!closes) begin_value(json, item, key_length);
    *value == '%' ? put_argument(json, value + 1, &arguments) : put_char(json, *value);
    json->after_value = closes || *value == '%';
  }
  va_end(arguments);
}

void hr_json_finish(hr_json_writer *json) {
  put_char(json, '\n');
  flush(json);
}
