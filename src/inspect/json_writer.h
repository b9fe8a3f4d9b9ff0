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

// Writes the items of a layout, which blanks separate:
//
//   hr_json_put(json, "{ name:%s sizes:[ %zu %zu ] }", name, first, second);
//
// An item is a bracket or one of these, after "KEY:" if it is in an object.
//   %s      text; NULL is null, and a byte that is not UTF-8 is U+FFFD
//   %u %d   a number
//   %zu     an hr_word; HR_UNKNOWN is null
//   %zx     an address, as a string: many readers keep only 53 bits of a number
//   %i      true or false
void hr_json_put(hr_json_writer *json, const char *layout, ...)
    __attribute__((format(printf, 2, 3)));

// As "KEY:%zu", for a key that is not fixed.
void hr_json_number(hr_json_writer *json, const char *key, hr_word number);
// As "%s", for the text before the first `end`. Returns what follows that.
const char *hr_json_text_until(hr_json_writer *json, const char *text, char end);

// Ends the line, and writes out what is held.
void hr_json_finish(hr_json_writer *json);
