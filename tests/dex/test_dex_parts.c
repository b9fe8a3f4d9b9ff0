// Properties of the dex checker's small parts, against plain models.
#include <stdio.h>
#include <string.h>

#include "dex/bytecode.h"
#include "dex/index.h"
#include "dex/layout.h"
#include "dex/mapping.h"
#include "support/unit.h"

static void the_checksum_is_adler32_at_any_length(void **state) {
  (void)state;
  for (int round = 0; round < 200; round++) {
    size_t size = HEADER_SUMMED_FROM + random_below(round % 10 ? 100 : 300000);
    uint8_t *data = hr_zeroed(size, 1);
    uint32_t low = 1, high = 0;
    for (size_t i = HEADER_SUMMED_FROM; i < size; i++) {
      data[i] = round % 20 ? (uint8_t)random_word() : UINT8_MAX;
      low = (low + data[i]) % 65521;
      high = (high + low) % 65521;
    }
    for (int i = 0; i < 4; i++) data[HEADER_CHECKSUM + i] = (uint8_t)((high << 16 | low) >> 8 * i);
    struct hr_dex dex = {.data = data, .size = size, .end_offset = size};
    assert_null(hr_dex_verify_checksum(&dex));
    data[HEADER_CHECKSUM + random_below(size - HEADER_CHECKSUM)] ^= 1;
    char *problem = hr_dex_verify_checksum(&dex);
    assert_non_null(problem);
    free(problem);
    free(data);
  }
}

static void numbers_read_back_unless_they_are_cut_short(void **state) {
  (void)state;
  for (int round = 0; round < 2000; round++) {
    uint32_t value = (uint32_t)random_word() >> random_below(32), rest = value;
    uint8_t bytes[5], *end = bytes;
    for (; rest > 0x7f; rest >>= 7) *end++ = (uint8_t)(rest | 0x80);
    *end++ = (uint8_t)rest;
    struct hr_dex_cursor whole = {bytes, end, false}, cut = {bytes, end - 1, false};
    assert_int_equal(hr_dex_read_uleb(&whole), value);
    hr_dex_read_uleb(&cut);
    assert_true(whole.at == end && !whole.failed && cut.failed);
  }
}

static void instructions_follow_each_other_inside_any_code(void **state) {
  (void)state;
  for (int round = 0; round < 5000; round++) {
    uint32_t count = (uint32_t)random_below(24), position = 0;
    uint8_t *units = hr_zeroed(count, 2);
    for (size_t i = 0; i < count * 2; i++) units[i] = (uint8_t)random_below(round % 2 ? 4 : 256);
    struct hr_dex_code code = {.units = units, .unit_count = count};
    for (struct hr_instruction it = {0}; hr_next_instruction(&code, &it); position += it.length) {
      assert_int_equal(it.position, position);
      assert_in_range(it.length, 1, count - position);
    }
    free(units);
  }
}

static void the_index_gives_back_each_value_newest_first(void **state) {
  (void)state;
  enum { COUNT = 3000, KEYS = 200 };
  uint64_t keys[COUNT];
  struct hr_index index = {0};
  for (uint32_t i = 0; i < COUNT; i++) hr_index_add(&index, keys[i] = random_below(KEYS) << 9, i);
  for (uint64_t key = 0; key <= KEYS << 9; key += 1 << 9) {
    const struct hr_index_entry *entry = NULL;
    for (uint32_t i = COUNT; i-- > 0;) {
      if (keys[i] != key) continue;
      entry = hr_index_find(&index, key, entry);
      assert_true(entry && entry->value == i);
    }
    assert_null(hr_index_find(&index, key, entry));
  }
  hr_index_clear(&index);
}

static void a_mapping_reads_back_in_any_layout(void **state) {
  (void)state;
  enum { CLASSES = 300 };
  char *text;
  FILE *file = open_memstream(&text, &(size_t){0});
  for (int i = 0; i < CLASSES; i++) {
    const char *end =
        (const char *[]){"\n", "\r\n", " \n\n", "\n  # {\"a\": \"b -> c\"}\n"}[random_below(4)];
    fprintf(file, "app.Class%d -> a%d:%s    int field%d -> a%s", i, i, end, i, end);
    for (size_t n = random_below(9); n > 0; n--)
      fprintf(file, "    int extra%zu -> %c%zu%s", n, "Aab"[random_below(3)], n, end);
    for (size_t n = random_below(3); n > 0; n--)
      fprintf(file, "    4:5:void x.Y.in(int):1 -> a%s", end);
    fprintf(file, "    4:5:void method%d(int):9 -> a%s\tvoid other() -> a%s", i, end, end);
  }
  fclose(file);
  struct hr_mapping mapping = {0};
  assert_int_equal(hr_mapping_parse(&mapping, text), 0);
  for (int i = 0; i < CLASSES; i++) {
    char name[32];
    snprintf(name, sizeof name, "a%d", i);
    const struct hr_mapped_class *class = hr_mapping_class(&mapping, name);
    snprintf(name, sizeof name, "app.Class%d", i);
    assert_string_equal(class->source, name);
    snprintf(name, sizeof name, "field%d", i);
    assert_string_equal(hr_mapping_member(&mapping, class, "a", NULL), name);
    snprintf(name, sizeof name, "method%d", i);
    assert_string_equal(hr_mapping_member(&mapping, class, "a", "int"), name);
    assert_null(hr_mapping_member(&mapping, class, "a", "long"));
    assert_null(hr_mapping_member(&mapping, class, "c", NULL));
  }
  hr_mapping_free(&mapping);
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_checksum_is_adler32_at_any_length),
      cmocka_unit_test(numbers_read_back_unless_they_are_cut_short),
      cmocka_unit_test(instructions_follow_each_other_inside_any_code),
      cmocka_unit_test(the_index_gives_back_each_value_newest_first),
      cmocka_unit_test(a_mapping_reads_back_in_any_layout),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
