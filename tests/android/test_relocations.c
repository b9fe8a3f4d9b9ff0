// Android's packed relocation tables: random ones survive a round trip, and damage is contained.

#include <string.h>

#include "hook/got/relocations.h"
#include "support/unit.h"

enum { SAME_INFO = 1, SAME_STEP = 2, SAME_ADDEND = 4, HAS_ADDEND = 8 };
enum { TYPE_BITS = sizeof(uintptr_t) == 8 ? 32 : 8 };
enum { MAX_ENTRIES = 200, ROUNDS = 2000 };

struct packed {
  uint8_t bytes[MAX_ENTRIES * 64];
  size_t size;
};

struct list {
  struct hr_relocation entries[MAX_ENTRIES];
  size_t count;
};

static void put(struct packed *table, uintptr_t word) {
  for (intptr_t value = (intptr_t)word;;) {
    uint8_t byte = value & 0x7f;
    value >>= 7;
    bool last = value == (byte & 0x40 ? -1 : 0);
    table->bytes[table->size++] = last ? byte : byte | 0x80;
    if (last) return;
  }
}

// Of any length and either sign.
static uintptr_t any_number(void) {
  return (uintptr_t)((intptr_t)random_word() >> random_below(8 * sizeof(intptr_t)));
}

static uintptr_t put_any(struct packed *table) {
  uintptr_t number = any_number();
  put(table, number);
  return number;
}

static void make_table(struct packed *table, struct list *list) {
  *table = (struct packed){.bytes = "APS2", .size = 4};
  size_t total = random_below(MAX_ENTRIES);
  put(table, total);
  uintptr_t offset = put_any(table), info = 0, addend = 0, step = 0;
  for (list->count = 0; list->count < total;) {
    size_t members = 1 + random_below(total - list->count), flags = random_below(16);
    put(table, members);
    put(table, flags);
    if (flags & SAME_STEP) step = put_any(table);
    if (flags & SAME_INFO) info = put_any(table);
    if (!(flags & HAS_ADDEND)) addend = 0;
    if ((flags & HAS_ADDEND) && (flags & SAME_ADDEND)) addend += put_any(table);
    while (members-- > 0) {
      offset += flags & SAME_STEP ? step : put_any(table);
      if (!(flags & SAME_INFO)) info = put_any(table);
      if ((flags & HAS_ADDEND) && !(flags & SAME_ADDEND)) addend += put_any(table);
      list->entries[list->count++] = (struct hr_relocation){
          offset, addend, info & (((uint64_t)1 << TYPE_BITS) - 1), info >> TYPE_BITS};
    }
  }
}

static void collect(const struct hr_relocation *relocation, void *context) {
  struct list *list = context;
  if (list->count < MAX_ENTRIES) list->entries[list->count] = *relocation;
  list->count++;
}

// From a copy of the exact size, so that ASan sees any read beyond it.
static void decode(const uint8_t *bytes, size_t size, struct list *list) {
  uint8_t *copy = memcpy(malloc(size), bytes, size);
  list->count = 0;
  hr_relocations_visit(&(struct hr_relocation_table){copy, size, true, true}, collect, list);
  free(copy);
}

static void any_table_survives_and_a_cut_one_gives_a_prefix(void **state) {
  (void)state;
  static struct packed table;
  static struct list made, read;
  for (int round = 0; round < ROUNDS; round++) {
    make_table(&table, &made);
    decode(table.bytes, table.size, &read);
    assert_int_equal(read.count, made.count);
    assert_memory_equal(read.entries, made.entries, made.count * sizeof *made.entries);

    decode(table.bytes, 1 + random_below(table.size - 1), &read);
    assert_true(read.count < made.count || made.count == 0);
    assert_memory_equal(read.entries, made.entries, read.count * sizeof *made.entries);
  }
}

static void a_damaged_table_ends(void **state) {
  (void)state;
  static struct packed table;
  static struct list list;
  for (int round = 0; round < ROUNDS; round++) {
    make_table(&table, &list);
    for (int i = 0; i < 4; i++) table.bytes[random_below(table.size)] = (uint8_t)random_word();
    decode(table.bytes, table.size, &list);
    assert_true(list.count <= HR_MAX_RELOCATIONS);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_table_survives_and_a_cut_one_gives_a_prefix),
      cmocka_unit_test(a_damaged_table_ends),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
