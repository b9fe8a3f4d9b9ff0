// Properties of the JSON writer, the sort and the trend.
#include <jansson.h>
#include <string.h>

#include "inspect/json_writer.h"
#include "inspect/sort.h"
#include "inspect/trend.h"
#include "support/unit.h"

enum { LONGEST = 700, START = 100000 };

static void collect(const char *text, size_t length, void *all) { strncat(all, text, length); }

static json_t *written(const char *text) {
  char output[12 * LONGEST] = "";
  hr_json_writer json = {.write = collect, .context = output};
  hr_json_put(&json, "%s", text);
  hr_json_finish(&json);
  for (const char *c = output; c[1] != '\0'; c++) assert_in_range(*c, ' ', '~');
  json_t *read = json_loads(output, JSON_DECODE_ANY, NULL);
  assert_true(json_is_string(read));
  return read;
}

static void any_bytes_make_valid_json_and_utf8_comes_back_unchanged(void **state) {
  static const char *const pieces[] = {
      "a",       "\"", "\\",           "\n",           "\x7f",     "é",
      "\u2028",  "😀",  "\xed\xa0\xbd", "\xed\xb8\x80", "\xc0\x80", "\xf4\x90\x80\x80",
      "\xe2\x80"};
  enum { VALID_PIECES = 8, PIECES = sizeof pieces / sizeof *pieces };
  (void)state;
  for (int round = 0; round < 3000; round++) {
    char text[LONGEST] = "";
    for (size_t left = random_below(LONGEST / 4), length = 0; left > 0; left--) {
      const char noise[] = {(char)(1 + random_below(255)), '\0'};
      const char *piece =
          round % 3 == 2 ? noise : pieces[random_below(round % 3 ? PIECES : VALID_PIECES)];
      length += (size_t)snprintf(text + length, sizeof text - length, "%s", piece);
    }
    json_t *read = written(text), *valid = json_string(text);
    if (valid) assert_true(json_equal(read, valid));
    json_decref(read);
    json_decref(valid);
  }
}

static void a_surrogate_pair_from_jni_is_one_character(void **state) {
  (void)state;
  json_t *read = written("\xed\xa0\xbd\xed\xb8\x80 \xed\xa0\xbd");
  assert_string_equal(json_string_value(read), "😀 \ufffd");
  json_decref(read);
}

static void a_layout_writes_each_kind_of_value(void **state) {
  (void)state;
  char output[LONGEST] = "";
  hr_json_writer json = {.write = collect, .context = output};
  hr_json_put(&json, "{ a_b:[ %d %u %zu { } ] at:%zx yes:%i", -7, UINT32_MAX, HR_UNKNOWN,
              (hr_word)255, 1);
  hr_json_put(&json, "empty:[ ] }");
  hr_json_finish(&json);
  assert_string_equal(
      output, "{\"a_b\":[-7,4294967295,null,{}],\"at\":\"0xff\",\"yes\":true,\"empty\":[]}\n");
}

static bool is_less(const void *a, const void *b) { return *(const int *)a < *(const int *)b; }

static void the_sort_orders_and_loses_nothing(void **state) {
  (void)state;
  for (size_t count = 0; count < 200; count++) {
    int values[200], *order[200];
    bool seen[200] = {false};
    for (size_t i = 0; i < count; i++) *(order[i] = &values[i]) = (int)random_below(count);
    hr_sort(order, count, is_less);
    for (size_t i = 0; i < count; i++) {
      assert_true(i == 0 || *order[i - 1] <= *order[i]);
      assert_false(seen[order[i] - values]);
      seen[order[i] - values] = true;
    }
  }
}

static void the_trend_agrees_with_a_full_history(void **state) {
  enum { SECONDS = 400 };
  (void)state;
  for (int round = 0; round < 200; round++) {
    hr_trend trend = {0};
    int at_start[SECONDS], members = 1, busy = 1 + (int)random_below(40);
    for (int t = 0; t < SECONDS; t++) {
      at_start[t] = t ? members : 0;
      if (t == 0 || random_below(busy) == 0) {
        members = abs(members + (int)random_below(200) - 90);
        hr_trend_note(&trend, START + t, members);
      }
      int minute_ago = t - t % HR_TREND_STEP - 60, step_ago = t - t % HR_TREND_STEP - HR_TREND_STEP;
      int seconds = minute_ago > 0 ? t - minute_ago : t > 60 ? t : 60;
      assert_int_equal(hr_trend_per_minute(&trend, START + t),
                       (members - at_start[minute_ago > 0 ? minute_ago : 0]) * 60 / seconds);
      assert_int_equal(hr_trend_is_storm(&trend, START + t),
                       members - at_start[step_ago > 0 ? step_ago : 0] >= 100);
    }
  }
}

static void only_a_lasting_climb_is_a_leak(void **state) {
  (void)state;
  hr_trend leak = {0}, pool = {0}, waves = {0};
  for (uint32_t t = 0; t < 3600; t++) {
    hr_trend_note(&leak, START + t, t / 30 + t % 2);
    if (t < 20) hr_trend_note(&pool, START + t, 10 * t);
    hr_trend_note(&waves, START + t, 40 + t % 5 * 20);
    assert_false(hr_trend_only_grows(&waves, START + t));
    if (t > 1000) assert_true(hr_trend_only_grows(&leak, START + t));
    if (t > 80) assert_false(hr_trend_only_grows(&pool, START + t));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_bytes_make_valid_json_and_utf8_comes_back_unchanged),
      cmocka_unit_test(a_surrogate_pair_from_jni_is_one_character),
      cmocka_unit_test(a_layout_writes_each_kind_of_value),
      cmocka_unit_test(the_sort_orders_and_loses_nothing),
      cmocka_unit_test(the_trend_agrees_with_a_full_history),
      cmocka_unit_test(only_a_lasting_climb_is_a_leak),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
