#include <stdio.h>
#include <string.h>

#include "explain/log_line.h"
#include "explain/messages.h"
#include "support/unit.h"

enum { LINE = 1024 };

static char *append_noise(char *at, size_t most) {
  for (size_t left = random_below(most); left > 0; left--) *at++ = "#~+jqz"[random_below(6)];
  return at;
}

// A line that `pattern` describes, with noise wherever it allows any.
static hr_text example_of(const char *pattern, char *line) {
  char *at = *pattern == '^' ? line : append_noise(line, 40);
  for (pattern += *pattern == '^'; *pattern != '\0'; pattern++) {
    if (*pattern != '%') {
      *at++ = *pattern;
    } else if (strchr("st", *++pattern)) {
      at = append_noise(at, 20);
    } else if (strchr("dnkpxh", *pattern)) {
      at += sprintf(at, "%zu", random_below(100000));
    } else if (*pattern == '_') {
      *at++ = ' ';
    }
  }
  return (hr_text){line, (size_t)(at - line)};
}

static const hr_message *find_by_trying_every_row(hr_text line) {
  hr_captures captures;
  for (size_t row = 0; row < hr_message_count; row++) {
    if (hr_pattern_find(hr_messages[row].pattern, line, &captures)) return &hr_messages[row];
  }
  return NULL;
}

static void every_row_is_found_wherever_it_lies(void **state) {
  (void)state;
  for (size_t row = 0; row < hr_message_count; row++) {
    const char *pattern = hr_messages[row].pattern;
    if (hr_pattern_anchor(pattern).length < HR_SHORTEST_ANCHOR)
      fail_msg("short anchor: %s", pattern);
    for (int round = 0; round < 40; round++) {
      char line[LINE];
      hr_captures captures;
      const hr_message *found = hr_message_find(example_of(pattern, line), &captures);
      if (found != &hr_messages[row])
        fail_msg("%s gave %s", pattern, found ? found->pattern : "none");
    }
  }
}

static void the_sieve_loses_nothing_in_damaged_lines(void **state) {
  (void)state;
  for (int round = 0; round < 3000; round++) {
    char line[LINE];
    hr_text whole = example_of(hr_messages[random_below(hr_message_count)].pattern, line);
    size_t length = whole.length - random_below(4);
    if (length == 0) continue;
    unsigned char *exact = memcpy(hr_zeroed(length, 1), line, length);
    exact[random_below(length)] ^= 1U << random_below(8);
    hr_captures captures;
    hr_text damaged = {(char *)exact, length};
    assert_ptr_equal(hr_message_find(damaged, &captures), find_by_trying_every_row(damaged));
    free(exact);
  }
}

static void amounts_keep_their_units(void **state) {
  (void)state;
  const struct {
    const char *text;
    uint64_t value;
  } amounts[] = {{"1040KB.", 1040 << 10},
                 {"1024k.", 1 << 20},
                 {"4008 MB.", 4008ULL << 20},
                 {"0B.", 0},
                 {"77.", 77},
                 {"unlimited.", HR_UNLIMITED}};
  for (size_t i = 0; i < sizeof amounts / sizeof *amounts; i++) {
    hr_captures captures;
    assert_true(hr_pattern_starts("%n.", hr_text_of(amounts[i].text), &captures));
    assert_int_equal(captures.numbers[0], amounts[i].value);
  }
}

static void a_damaged_prefix_leaves_the_body_inside_the_line(void **state) {
  (void)state;
  const char *lines[] = {
      "01-02 03:04:05.678  1234  1235 W libc    : text",
      "W/libc    (10123: 1234): text",
      "[ 01-02 03:04:05.678  1234: 1235 W/libc ]",
      "Jan  2 03:04:05 host java[1234]: text",
      "2024-01-02 03:04:05.678 1234-1235 libc com.app W text",
      "app W 01-02 03:04:05 1234 1235 a.cc:1] text",
  };
  for (int round = 0; round < 30000; round++) {
    const char *whole = lines[random_below(sizeof lines / sizeof *lines)];
    size_t length = 1 + random_below(strlen(whole));
    char *text = memcpy(malloc(length), whole, length);
    if (round % 2) text[random_below(length)] = (char)random_word();
    hr_log_line line;
    hr_log_line_parse((hr_text){text, length}, &line);
    hr_log_line_seconds(line.time);
    assert_true(line.body.at >= text && line.body.length <= length);
    assert_true(line.body.at + line.body.length <= text + length);
    free(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_row_is_found_wherever_it_lies),
      cmocka_unit_test(the_sieve_loses_nothing_in_damaged_lines),
      cmocka_unit_test(amounts_keep_their_units),
      cmocka_unit_test(a_damaged_prefix_leaves_the_body_inside_the_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
