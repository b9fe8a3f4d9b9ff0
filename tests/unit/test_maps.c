#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "inspect/maps.h"
#include "support/unit.h"

enum { LINES = 400 };

typedef struct {
  hr_mapping written[LINES];
  size_t seen;
} expectation;

static bool compare(const hr_mapping *mapping, void *context) {
  expectation *expected = context;
  const hr_mapping *written = &expected->written[expected->seen++];
  assert_int_equal(mapping->start, written->start);
  assert_int_equal(mapping->end, written->end);
  assert_int_equal(mapping->access, written->access);
  if (written->name_length < 900) assert_int_equal(mapping->name_length, written->name_length);
  return true;
}

static void every_written_line_is_read_once(void **state) {
  (void)state;
  for (int round = 0; round < 50; round++) {
    expectation expected = {.seen = 0};
    FILE *file = fdopen(memfd_create("maps", 0), "w");
    for (hr_mapping *m = expected.written; m < expected.written + LINES; m++) {
      m->start = random_word() >> (1 + random_below(50));
      m->end = m->start + 1 + random_below(1 << 30);
      m->access = (unsigned)random_below(16);
      m->name_length = random_below(random_below(8) ? 80 : 4000);
      fprintf(file, "%08" PRIx64 "-%08" PRIx64 " %c%c%c%c 00000000 fe:01 %zu   ", m->start, m->end,
              "-r"[m->access & 1], "-w"[m->access >> 1 & 1], "-x"[m->access >> 2 & 1],
              "ps"[m->access >> 3], random_below(100000));
      for (size_t i = 0; i < m->name_length; i++) fputc(i ? "a-0 /"[random_below(5)] : '/', file);
      fputc('\n', file);
    }
    fflush(file);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    assert_int_equal(hr_maps_each(path, compare, &expected), 0);
    assert_int_equal(expected.seen, LINES);
    fclose(file);
  }
}

static void damaged_lines_are_never_read_past_their_end(void **state) {
  (void)state;
  const char whole[] = "7f00a000-7f00b000 r-xp 00001000 fe:01 1234    /usr/lib/libc.so";
  for (int round = 0; round < 20000; round++) {
    size_t length = 1 + random_below(sizeof whole - 1);
    char *line = memcpy(malloc(length), whole, length);
    line[random_below(length)] = (char)random_word();
    hr_mapping mapping;
    if (hr_maps_parse_line(line, length, &mapping)) {
      assert_true(mapping.start < mapping.end);
      assert_true(mapping.name + mapping.name_length <= line + length);
    }
    free(line);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_written_line_is_read_once),
      cmocka_unit_test(damaged_lines_are_never_read_past_their_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
