// Reads the relocation tables of a loaded library: REL, RELA, and Android's packed form of either.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hr_relocation {
  uintptr_t offset;
  uintptr_t addend; // 0 in a REL table, which keeps addends in the slots
  uint32_t type, symbol;
};

struct hr_relocation_table {
  const uint8_t *bytes;
  size_t size;
  bool has_addends, packed;
};

typedef void hr_relocation_visitor(const struct hr_relocation *relocation, void *context);

// Visits each entry in order. Reads nothing outside the table, and stops where it is malformed, or
// at once if a packed one claims over HR_MAX_RELOCATIONS entries.
enum { HR_MAX_RELOCATIONS = 1 << 24 };
void hr_relocations_visit(const struct hr_relocation_table *table, hr_relocation_visitor *visit,
                          void *context);
