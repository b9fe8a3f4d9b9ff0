#include "hook/got/known.h"

#include <string.h>

#include "hook/got/module.h"

enum { CAPACITY = 2048, MAX_USED = CAPACITY / 4 * 3 };

static struct record {
  const void *headers; // the key
  const uintptr_t *slot;
  uint32_t shape : 27, hook : 5;
} records[CAPACITY];
static size_t used;

static uint32_t mix(uint32_t hash, uintptr_t value) { return (hash ^ (uint32_t)value) * 16777619U; }

static uint32_t shape_of(const struct dl_phdr_info *image) {
  uint32_t hash = 0;
  for (const char *c = image->dlpi_name; c && *c; c++) hash = mix(hash, (uint8_t)*c);
  for (size_t i = 0; i < image->dlpi_phnum; i++) {
    hash = mix(mix(hash, image->dlpi_phdr[i].p_vaddr), image->dlpi_phdr[i].p_memsz);
  }
  return hash >> 5;
}

static struct record *place_of(const struct dl_phdr_info *image) {
  size_t i = mix(0, (uintptr_t)image->dlpi_phdr >> 12) % CAPACITY;
  while (records[i].headers && records[i].headers != image->dlpi_phdr) i = (i + 1) % CAPACITY;
  return &records[i];
}

bool hr_known_find(const struct dl_phdr_info *image, struct hr_witness *witness) {
  const struct record *record = place_of(image);
  *witness = (struct hr_witness){record->slot, record->hook};
  return record->headers && record->shape == shape_of(image) &&
         (!record->slot || hr_module_segment(image, (uintptr_t)record->slot));
}

void hr_known_clear(void) {
  if (used > 0) memset(records, 0, sizeof records);
  used = 0;
}

void hr_known_add(const struct dl_phdr_info *image, struct hr_witness witness) {
  if (used == MAX_USED) hr_known_clear();
  struct record *record = place_of(image);
  used += !record->headers;
  *record = (struct record){image->dlpi_phdr, witness.slot, shape_of(image) & 0x7ffffff,
                            (unsigned)witness.hook & 0x1f};
}
