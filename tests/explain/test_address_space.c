#include <pthread.h>
#include <string.h>

#include "inspect/address_space.h"
#include "support/unit.h"

enum { PAGE = 4096, MB = 1 << 20, THREADS = 6 };

static void check_order(hr_range range, hr_use use, void *context) {
  uint64_t *end = context;
  assert_true(use < HR_USE_KINDS && range.size > 0 && range.start >= *end);
  *end = range.start + range.size;
}

static void every_byte_is_used_or_free(void **state) {
  (void)state;
  const char *names[] = {"", "", "", "[heap]", "/a.so", "[stack:7]", "[anon:thread stack guard]"};
  const uint64_t sizes[] = {PAGE, 4 * PAGE, MB, 63 * MB, 64 * MB};
  for (int round = 0; round < 2000; round++) {
    uint64_t observed = 0, at = round % 2 ? 16 * PAGE : 1ULL << 40, total = 0;
    uint64_t largest = at - 16 * PAGE;
    hr_address_space space = {.observer = {check_order, &observed}};
    for (int i = 0; i < 40; i++) {
      uint64_t gap = random_below(4) ? 0 : sizes[random_below(5)], size = sizes[random_below(5)];
      const char *name = names[random_below(7)];
      hr_mapping mapping = {at + gap, at + gap + size, random_below(2) ? 3 : 0, name, strlen(name)};
      hr_address_space_add(&space, &mapping);
      if (gap > largest) largest = gap;
      at = mapping.end;
      total += size;
    }
    hr_address_space_finish(&space);
    uint64_t sum = 0;
    for (int use = 0; use < HR_USE_KINDS; use++) sum += space.used[use];
    assert_int_equal(sum, total);
    assert_int_equal(space.total, total);
    assert_int_equal(space.mappings, 40);
    assert_int_equal(space.free + total + 16 * PAGE, space.ceiling);
    assert_true(space.largest_free[0].size >= largest);
    for (int i = 1; i < HR_LARGEST_FREE; i++) {
      assert_true(space.largest_free[i].size <= space.largest_free[i - 1].size);
    }
  }
}

static void an_arena_is_told_from_the_stack_that_it_merged_with(void **state) {
  (void)state;
  const char *lines[] = {
      "7f00037ff000-7f0003800000 ---p 00000000 00:00 0 ",
      "7f0003800000-7f0004021000 rw-p 00000000 00:00 0 ",
      "7f0004021000-7f0008000000 ---p 00000000 00:00 0 ",
  };
  hr_address_space space = {0};
  for (int i = 0; i < 3; i++) {
    hr_mapping mapping;
    assert_true(hr_maps_parse_line(lines[i], strlen(lines[i]), &mapping));
    hr_address_space_add(&space, &mapping);
  }
  hr_address_space_finish(&space);
  assert_int_equal(space.used[HR_USE_STACKS], 8 * MB + PAGE);
  assert_int_equal(space.used[HR_USE_ARENAS], 64 * MB);
}

static void crash_dumps_forms_of_a_line_are_read(void **state) {
  (void)state;
  const struct {
    const char *line;
    uint64_t start, end;
    const char *name;
  } forms[] = {
      {"    12c00000-12d40000 rw-        0   140000 [anon:x y]", 0x12c00000, 0x12d40000,
       "[anon:x y]"},
      {"    ee137000-ee13d000 rw-        0     6000", 0xee137000, 0xee13d000, ""},
      {"--->ee137000-ee13cfff r-x      1000      6000  /a.so", 0xee137000, 0xee13d000, "/a.so"},
      {"    00000070'4defa000-00000070'4defafff ---         0      1000  (load bias 0x1000)",
       0x704defa000, 0x704defb000, ""},
      {"    b6f00000-b6f01000 r-x /system/bin/linker", 0xb6f00000, 0xb6f01000,
       "/system/bin/linker"},
  };
  for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
    hr_mapping mapping;
    assert_true(hr_maps_parse_line(forms[i].line, strlen(forms[i].line), &mapping));
    assert_int_equal(mapping.start, forms[i].start);
    assert_int_equal(mapping.end, forms[i].end);
    assert_string_equal(mapping.name, forms[i].name);
  }
}

static void *wait_at(void *barrier) {
  pthread_barrier_wait(barrier);
  return NULL;
}

static void this_process_shows_its_threads(void **state) {
  (void)state;
  hr_address_space before = {0}, after = {0};
  assert_int_equal(hr_address_space_read(&before, "/proc/self/maps"), 0);
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, THREADS + 1);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, wait_at, &barrier);
  assert_int_equal(hr_address_space_read(&after, "/proc/self/maps"), 0);
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert_int_equal(after.thread_stacks - before.thread_stacks, THREADS);
  assert_int_equal(hr_address_space_is_32_bit(&after), sizeof(void *) == 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_byte_is_used_or_free),
      cmocka_unit_test(an_arena_is_told_from_the_stack_that_it_merged_with),
      cmocka_unit_test(crash_dumps_forms_of_a_line_are_read),
      cmocka_unit_test(this_process_shows_its_threads),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
