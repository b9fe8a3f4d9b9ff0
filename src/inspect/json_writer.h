// Writes JSON without allocating. The text is plain ASCII, whatever bytes it is given.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "inspect/word.h"

// Starts as all zeros, but for `write` and `context`.
typedef struct {
  void (*write)(const char *text, size_t length, void *context);
  void *context;
  bool after_value;
  size_t held;
  char buffer[512];
} hr_json_writer;

// In each of these, `key` is NULL for a member of an array and for the outermost value.
void hr_json_open(hr_json_writer *json, const char *key, char bracket);
void hr_json_close(hr_json_writer *json, char bracket);
// NULL is written as null, and a byte that is not UTF-8 as U+FFFD.
void hr_json_text(hr_json_writer *json, const char *key, const char *text);
// The same for the text before the first `end`. Returns what follows that.
const char *hr_json_text_until(hr_json_writer *json, const char *key, const char *text, char end);
// HR_UNKNOWN is written as null.
void hr_json_number(hr_json_writer *json, const char *key, hr_word number);
void hr_json_signed(hr_json_writer *json, const char *key, int32_t number);
// As a string, "0x1f00": many readers keep only 53 bits of a number.
void hr_json_address(hr_json_writer *json, const char *key, hr_word address);
void hr_json_bool(hr_json_writer *json, const char *key, bool value);

// Ends the line, and writes out what is held.
void hr_json_finish(hr_json_writer *json);
