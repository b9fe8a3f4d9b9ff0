#include <stdio.h>
#include <string.h>

#include "governor/options.h"
#include "governor/size.h"
#include "support/unit.h"

static const char *one_of(const char *const *choices, size_t count) {
  return choices[random_below(count)];
}
#define ONE_OF(...) \
  one_of((const char *const[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static void every_spelling_of_a_size_reads_alike(void **state) {
  (void)state;
  for (int round = 0; round < 5000; round++) {
    size_t quarters = random_below(4096), size = 0;
    bool mega = random_below(2);
    char text[64];
    snprintf(text, sizeof text, "%s%zu.%02zu%s%s%s%s", ONE_OF("", " "), quarters / 4,
             quarters % 4 * 25, ONE_OF("", " "), mega ? ONE_OF("m", "M") : ONE_OF("k", "K"),
             ONE_OF("", "B", "iB", "b"), ONE_OF("", "\r\n"));
    assert_true(hr_size_parse(text, strlen(text), &size));
    assert_int_equal(size, quarters << (mega ? 18 : 8));
  }
}

static void a_printed_size_reads_back(void **state) {
  (void)state;
  for (int round = 0; round < 5000; round++) {
    size_t size = random_below(10240) << 10 * random_below(2), read = 0;
    hr_size_string printed = hr_size_text(size);
    assert_true(hr_size_parse(printed.text, strlen(printed.text), &read));
    assert_int_equal(read, size);
  }
}

static void junk_is_refused_whole_or_read_within_limits(void **state) {
  (void)state;
  static hr_rules rules;
  for (int round = 0; round < 50000; round++) {
    char text[400] = "";
    for (size_t i = random_below(8), length = 0; i > 0; i--) {
      length += (size_t)sprintf(
          text + length, "%s",
          ONE_OF("=", ";", "lib:", "keep", "elastic", "*", "[", "9", "99999999999999999999", "128",
                 "K", "G", ".", " ", "/", "a=keep", "\xff"));
    }
    size_t size = 0, length = strlen(text), before = rules.count;
    char *unterminated = malloc(length + !length);
    for (size_t i = 0; i < length; i++) unterminated[i] = text[i];
    if (hr_size_parse(unterminated, length, &size)) assert_true(size <= HR_MOST_SIZE);
    free(unterminated);
    bool added = hr_rules_add(&rules, text);
    assert_true(added ? rules.count > before && rules.count <= HR_MOST_RULES
                      : rules.count == before);
    hr_rules_match(&rules, text, text, "");
    if (rules.count == HR_MOST_RULES) rules.count = 0;
  }
}

static void the_last_matching_rule_wins(void **state) {
  (void)state;
  static hr_rules rules;
  assert_true(hr_rules_add(&rules, "*=1M; pool-#-* = KEEP ;lib:libx*.so=elastic;a=b=64k"));
  assert_int_equal(hr_rules_match(&rules, "other", "app", "app")->size, 1 << 20);
  assert_int_equal(hr_rules_match(&rules, "pool-12-x", "app", "app")->kind, HR_RULE_KEEP);
  assert_int_equal(hr_rules_match(&rules, "pool-12-x", "app", "libxy.so")->kind, HR_RULE_ELASTIC);
  assert_int_equal(hr_rules_match(&rules, "a=b", "libxy.so", "")->size, 64 << 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_spelling_of_a_size_reads_alike),
      cmocka_unit_test(a_printed_size_reads_back),
      cmocka_unit_test(junk_is_refused_whole_or_read_within_limits),
      cmocka_unit_test(the_last_matching_rule_wins),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
