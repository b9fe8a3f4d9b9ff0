// Properties of the profile's text form, of merging, and of the rules made from a family.
#include <stdio.h>
#include <string.h>

#include "governor/profile_format.h"
#include "governor/rules.h"
#include "inspect/family_name.h"
#include "support/unit.h"

enum { CASES = 5000 };

static void random_text(char *text, size_t size) {
  static const char awkward[] = " %=;*?[]\\'\"\n\r:#lib\xc3\xa9";
  memset(text, 0, size);
  for (size_t i = random_below(4) == 0 ? size - 1 : random_below(size); i-- > 0;) {
    text[i] = (char)(random_below(2) ? (unsigned char)awkward[random_below(sizeof awkward - 1)]
                                     : 1 + random_below(255));
  }
}

static void random_numbers(hr_fact *fact) {
  for (size_t at = offsetof(hr_fact, full_kb); at <= offsetof(hr_fact, least_kb); at += 4) {
    uint32_t number = random_below(3) == 0 ? 0 : (uint32_t)random_word() >> random_below(32);
    memcpy((char *)fact + at, &number, sizeof number);
  }
}

static hr_fact random_fact(void) {
  hr_fact fact = {.kind = (hr_fact_kind)(HR_FACT_FAMILY + random_below(4)),
                  .site = (uint32_t)random_word(),
                  .start = (uint32_t)random_word() | 1};
  random_numbers(&fact);
  random_text(fact.name, sizeof fact.name);
  if (random_below(2)) random_text(fact.library, sizeof fact.library);
  return fact;
}

static void reads_what_it_writes(void **state) {
  (void)state;
  for (int i = 0; i < CASES; i++) {
    hr_fact fact = random_fact(), read;
    char line[HR_PROFILE_LINE_SIZE];
    size_t length = hr_fact_format(&fact, line);
    assert_ptr_equal(memchr(line, '\n', length), line + length - 1);
    assert_true(hr_fact_parse(line, length, &read));
    assert_memory_equal(&fact, &read, sizeof fact);
  }
}

static void longest_line_fits(void **state) {
  (void)state;
  hr_fact fact;
  char line[HR_PROFILE_LINE_SIZE];
  memset(&fact, 0xff, sizeof fact);
  fact.kind = HR_FACT_FAMILY;
  fact.name[sizeof fact.name - 1] = fact.library[sizeof fact.library - 1] = '\0';
  assert_in_range(hr_fact_format(&fact, line), 500, sizeof line - 2);
}

static void survives_damage(void **state) {
  (void)state;
  for (int i = 0; i < CASES; i++) {
    hr_fact fact = random_fact();
    char line[HR_PROFILE_LINE_SIZE];
    size_t length = 1 + random_below(hr_fact_format(&fact, line));
    for (size_t flips = random_below(4); flips > 0; flips--)
      line[random_below(length)] = (char)random_word();
    char *exact = memcpy(malloc(length), line, length);
    if (!hr_fact_parse(exact, length, &fact)) assert_int_equal(fact.kind, HR_FACT_NONE);
    assert_true(strlen(fact.name) < sizeof fact.name && strlen(fact.library) < sizeof fact.library);
    free(exact);
  }
}

static hr_fact merged(hr_fact a, hr_fact b) {
  hr_fact_merge(&a, &b);
  return a;
}

static void merges_in_any_order(void **state) {
  (void)state;
  for (int i = 0; i < CASES; i++) {
    hr_fact a = random_fact(), b = a, c = a;
    random_numbers(&b);
    random_numbers(&c);
    hr_fact one = merged(merged(a, b), c), other = merged(merged(c, merged(b, a)), b);
    assert_memory_equal(&one, &other, sizeof one);
    assert_true(one.peak_kb >= b.peak_kb && one.overflow_kb >= b.overflow_kb);
    assert_true(b.least_kb == 0 || (one.least_kb != 0 && one.least_kb <= b.least_kb));
  }
}

static void full_profile_keeps_overflows_and_deep_peaks(void **state) {
  (void)state;
  static hr_profile profile;
  enum { FAMILIES = 1000, EVERY = 20 };
  for (int pass = 0; pass < 2; pass++) {
    for (uint32_t i = 1; i <= FAMILIES; i++) {
      hr_fact fact = {.kind = HR_FACT_FAMILY, .start = i, .overflow_kb = i % EVERY == 0};
      fact.peak_kb = i % EVERY == 1 ? 900 : (uint32_t)random_below(800);
      if (pass == 0) hr_profile_add(&profile, &fact);
      if (pass == 1 && i % EVERY <= 1) assert_non_null(hr_profile_find(&profile, &fact));
    }
  }
  assert_int_equal(profile.count, HR_PROFILE_MOST_FACTS);
}

static void pattern_makes_a_rule_for_its_family(void **state) {
  (void)state;
  static hr_rules rules;
  for (int i = 0; i < CASES; i++) {
    char name[HR_GLOB_SIZE], pattern[HR_PROFILE_PATTERN_SIZE], rule[2 * sizeof pattern];
    hr_fact family = {.kind = HR_FACT_FAMILY};
    random_text(name, sizeof name);
    hr_family_name(name, family.name, sizeof family.name);
    if (family.name[0] == '\0') continue;
    hr_fact_pattern(&family, pattern);
    assert_null(strpbrk(pattern, "'\"\\\n"));
    snprintf(rule, sizeof rule, "%s=keep", pattern);
    rules.count = 0;
    assert_true(hr_rules_add(&rules, rule));
    assert_non_null(hr_rules_match(&rules, name, "", ""));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_what_it_writes),
      cmocka_unit_test(longest_line_fits),
      cmocka_unit_test(survives_damage),
      cmocka_unit_test(merges_in_any_order),
      cmocka_unit_test(full_profile_keeps_overflows_and_deep_peaks),
      cmocka_unit_test(pattern_makes_a_rule_for_its_family),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
