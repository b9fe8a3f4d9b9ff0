#include "dex/index.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// Most searches find nothing, and are quickest if the bucket is empty.
enum { BUCKETS_PER_ENTRY = 4, FEWEST_BUCKETS = 4096 };

uint64_t hr_hash_bytes(const void *bytes, size_t size) {
  const uint8_t *at = bytes;
  uint64_t hash = hr_hash_mix(0, size), word;
  for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
    memcpy(&word, at, sizeof word);
    hash = hr_hash_mix(hash, word);
  }
  for (word = 0; size > 0; size--) word = word << 8 | *at++;
  return hr_hash_mix(hash, word);
}

uint64_t hr_hash_text(const char *text) { return hr_hash_bytes(text, strlen(text)); }

static void link_entry(struct hr_index *index, size_t position) {
  struct hr_index_entry *entry = &index->entries.items[position];
  uint32_t *bucket = &index->buckets[entry->key & (index->bucket_count - 1)];
  entry->next = *bucket;
  *bucket = (uint32_t)position + 1;
}

void hr_index_add(struct hr_index *index, uint64_t key, uint32_t value) {
  HR_PUSH(index->entries, (struct hr_index_entry){key, value, 0});
  size_t unlinked = index->entries.count - 1;
  if (index->bucket_count < index->entries.capacity * BUCKETS_PER_ENTRY) {
    free(index->buckets);
    index->bucket_count = MAX(index->entries.capacity * BUCKETS_PER_ENTRY, FEWEST_BUCKETS);
    index->buckets = hr_zeroed(index->bucket_count, sizeof *index->buckets);
    unlinked = 0;
  }
  while (unlinked < index->entries.count) link_entry(index, unlinked++);
}

void hr_index_clear(struct hr_index *index) {
  free(index->entries.items);
  free(index->buckets);
  *index = (struct hr_index){0};
}
