#include "hook/got/relocations.h"

#include <limits.h>
#include <string.h>

enum { WORD_BITS = sizeof(uintptr_t) * CHAR_BIT, TYPE_BITS = WORD_BITS == 64 ? 32 : 8 };

// What the members of a group in a packed table have in common.
enum { SAME_INFO = 1, SAME_STEP = 2, SAME_ADDEND = 4, HAS_ADDEND = 8 };
static const char packed_magic[4] = "APS2";

struct reader {
  const uint8_t *next, *end;
  bool failed;
};

static void set_info(struct hr_relocation *relocation, uintptr_t info) {
  relocation->type = (uint32_t)(info & (((uintptr_t)1 << TYPE_BITS) - 1));
  relocation->symbol = (uint32_t)(info >> TYPE_BITS);
}

static uintptr_t read_sleb128(struct reader *reader) {
  uintptr_t value = 0;
  for (size_t shift = 0; reader->next < reader->end;) {
    uint8_t byte = *reader->next++;
    if (shift < WORD_BITS) value |= (uintptr_t)(byte & 0x7f) << shift;
    shift += 7;
    if (byte & 0x80) continue;
    return shift < WORD_BITS && (byte & 0x40) ? value | UINTPTR_MAX << shift : value;
  }
  reader->failed = true;
  return 0;
}

static void visit_packed(struct reader *reader, hr_relocation_visitor *visit, void *context) {
  uintptr_t left = read_sleb128(reader);
  struct hr_relocation entry = {.offset = read_sleb128(reader)};
  if (left > HR_MAX_RELOCATIONS) return;
  while (left > 0) {
    uintptr_t members = read_sleb128(reader), flags = read_sleb128(reader);
    if (reader->failed || members > left) return;
    uintptr_t step = flags & SAME_STEP ? read_sleb128(reader) : 0;
    if (flags & SAME_INFO) set_info(&entry, read_sleb128(reader));
    uintptr_t addends = flags & (HAS_ADDEND | SAME_ADDEND);
    if (addends == (HAS_ADDEND | SAME_ADDEND)) entry.addend += read_sleb128(reader);
    if (!(flags & HAS_ADDEND)) entry.addend = 0;

    for (left -= members; members > 0; members--) {
      entry.offset += flags & SAME_STEP ? step : read_sleb128(reader);
      if (!(flags & SAME_INFO)) set_info(&entry, read_sleb128(reader));
      if (addends == HAS_ADDEND) entry.addend += read_sleb128(reader);
      if (reader->failed) return;
      visit(&entry, context);
    }
  }
}

static void visit_plain(const struct hr_relocation_table *table, hr_relocation_visitor *visit,
                        void *context) {
  const uintptr_t *words = (const uintptr_t *)table->bytes;
  size_t width = table->has_addends ? 3 : 2;
  for (size_t left = table->size / sizeof *words; left >= width; left -= width, words += width) {
    struct hr_relocation entry = {.offset = words[0], .addend = table->has_addends ? words[2] : 0};
    set_info(&entry, words[1]);
    visit(&entry, context);
  }
}

void hr_relocations_visit(const struct hr_relocation_table *table, hr_relocation_visitor *visit,
                          void *context) {
  if (!table->packed) {
    visit_plain(table, visit, context);
  } else if (table->size > sizeof packed_magic &&
             memcmp(table->bytes, packed_magic, sizeof packed_magic) == 0) {
    struct reader reader = {table->bytes + sizeof packed_magic, table->bytes + table->size, false};
    visit_packed(&reader, visit, context);
  }
}
