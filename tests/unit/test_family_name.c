#include <stdio.h>
#include <string.h>

#include "inspect/family_name.h"
#include "support/unit.h"

static void numbers_and_markers_do_not_split_a_family(void **state) {
  (void)state;
  for (int round = 0; round < 1000; round++) {
    char name[80], family[80];
    snprintf(name, sizeof name, "%spool-%zu-thread-%zu", round % 2 ? "\u200b" : "",
             random_below(1000), random_below(100000));
    size_t size = 1 + random_below(sizeof family);
    hr_family_name(name, family, size);
    snprintf(name, size, "%s", "pool-#-thread-#");
    assert_string_equal(family, name);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_and_markers_do_not_split_a_family)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
