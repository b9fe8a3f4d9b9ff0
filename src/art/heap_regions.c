#include "art/heap_regions.h"

#include <string.h>

#include "os/pages.h"

// How far to look, in words.
enum { SPACE_WORDS = 192, MOST_REGION_WORDS = 24, LOCK_TO_BITMAP = 48, BITMAP_WORDS = 24 };
enum { HEAP_BYTES_PER_BITMAP_BYTE = 64 };

// A region holds its index first, and then in some order its begin_, and its top_ just before its
// end_. The first two regions show where.
static bool is_table(uintptr_t address, uintptr_t begin, hr_regions *regions) {
  uintptr_t words[2 * MOST_REGION_WORDS];
  hr_read_words(words, address, 2 * MOST_REGION_WORDS);
  size_t at = words[1] == begin ? 1 : 2;
  if (words[0] != 0 || words[at] != begin) return false;
  for (size_t stride = at + 3; stride <= MOST_REGION_WORDS; stride++) {
    const uintptr_t *second = words + stride;
    if (second[0] != 1 || second[at] != begin + HR_REGION) continue;
    for (size_t end = stride - 1; end > at + 1; end--) {
      if (words[end] != begin + HR_REGION || second[end] != begin + 2 * HR_REGION) continue;
      *regions = (hr_regions){(hr_word *)address + end - 1, stride};
      return true;
    }
  }
  return false;
}

bool hr_regions_find(const hr_heap_layout *layout, hr_regions *regions) {
  uintptr_t pointers[SPACE_WORDS];
  hr_read_words(pointers, (uintptr_t)layout->space, SPACE_WORDS);
  for (size_t i = 0; i < SPACE_WORDS; i++) {
    if (is_table(pointers[i], layout->space[HR_BEGIN], regions)) return true;
  }
  return false;
}

size_t hr_regions_least_size(const hr_heap_layout *layout, const hr_regions *regions) {
  uintptr_t begin = layout->space[HR_BEGIN], limit = layout->space[HR_LIMIT], reach = begin;
  size_t used = 0;
  hr_word *top = regions->first_top;
  for (uintptr_t region = begin; region < limit; region += HR_REGION, top += regions->stride) {
    uintptr_t seen = *top; // a large object's first region has its whole extent
    if (seen > region && seen > reach) reach = seen;
    if (reach > region) used += HR_REGION;
  }
  return reach - begin > 2 * used ? reach - begin : 2 * used;
}

// A mutex begins with its class's function table, and has its name in one of the next two words.
static bool is_region_lock(const uintptr_t *words) {
  static const char name[] = "Region lock";
  char text[sizeof name];
  uintptr_t named = words[1] < hr_page_size() ? words[2] : words[1];
  return words[0] >= hr_page_size() && hr_pages_read(text, named, sizeof text) &&
         memcmp(text, name, sizeof name) == 0;
}

// A bitmap holds its own size, the space's beginning and, after 8.0, the space's limit.
static hr_word *find_bitmap_size(uintptr_t address, uintptr_t begin, size_t size) {
  uintptr_t words[BITMAP_WORDS];
  hr_read_words(words, address, BITMAP_WORDS);
  for (size_t i = 0; i + 2 < BITMAP_WORDS; i++) {
    if (words[i] == size / HEAP_BYTES_PER_BITMAP_BYTE && words[i + 1] == begin) {
      return (hr_word *)address + i;
    }
  }
  return NULL;
}

bool hr_regions_cut(const hr_heap_layout *layout, const hr_regions *regions, size_t size,
                    const hr_mutex_calls *mutex) {
  hr_word *space = layout->space, *lock = NULL, *count = NULL, *bitmap = NULL;
  uintptr_t begin = space[HR_BEGIN], limit = space[HR_LIMIT], words[SPACE_WORDS];
  size_t before = limit - begin, counts = 0;
  hr_read_words(words, (uintptr_t)space, SPACE_WORDS);
  for (size_t i = 0; bitmap == NULL && i + 2 < SPACE_WORDS; i++) {
    if (lock == NULL) {
      if (is_region_lock(&words[i])) lock = &space[i];
    } else if (&space[i] > lock + LOCK_TO_BITMAP) {
      break;
    } else if (words[i] == before / HR_REGION) {
      count = &space[i];
      counts++;
    } else {
      bitmap = find_bitmap_size(words[i], begin, before);
    }
  }
  if (bitmap == NULL || counts != 1 || size >= before) return false;

  mutex->lock(lock, mutex->thread);
  bool fits = space[HR_LIMIT] == limit && hr_regions_least_size(layout, regions) <= size;
  if (fits) {
    *count = size / HR_REGION;
    space[HR_END] = space[HR_LIMIT] = begin + size;
    bitmap[0] = size / HEAP_BYTES_PER_BITMAP_BYTE;
    if (bitmap[2] == limit) bitmap[2] = begin + size;
    layout->map[HR_MAP_SIZE] = layout->map[HR_MAP_BASE_SIZE] = size;
  }
  mutex->unlock(lock, mutex->thread);
  return fits && hr_pages_unmap(begin + size, before - size);
}
