// Hashes and a hash index for the dex checker. Without memory, the command ends.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

// 64-bit hashes. Names and code whose hashes are equal are taken to be equal.
static inline uint64_t hr_hash_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
  return hash ^ hash >> 29;
}
uint64_t hr_hash_bytes(const void *bytes, size_t size);
uint64_t hr_hash_text(const char *text);

// Numbers filed under hashes, any number under each. Starts zeroed.
struct hr_index_entry {
  uint64_t key;
  uint32_t value;
  uint32_t next; // one more than a position in `entries`, or 0
};
struct hr_index {
  HR_LIST(struct hr_index_entry) entries;
  uint32_t *buckets;
  size_t bucket_count;
};

void hr_index_add(struct hr_index *index, uint64_t key, uint32_t value);

// The entry under `key` that follows `after`, or the first if that is NULL; NULL at the end. The
// newest comes first.
static inline const struct hr_index_entry *hr_index_find(const struct hr_index *index, uint64_t key,
                                                         const struct hr_index_entry *after) {
  if (index->bucket_count == 0) return NULL;
  uint32_t next = after ? after->next : index->buckets[key & (index->bucket_count - 1)];
  while (next != 0) {
    const struct hr_index_entry *entry = &index->entries.items[next - 1];
    if (entry->key == key) return entry;
    next = entry->next;
  }
  return NULL;
}

#define HR_INDEX_EACH(entry, index, key)                                            \
  for (const struct hr_index_entry *entry = hr_index_find(index, key, NULL); entry; \
       entry = hr_index_find(index, key, entry))

// Leaves the index empty and usable.
void hr_index_clear(struct hr_index *index);
