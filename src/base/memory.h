// Memory and growing lists for the command line. Where memory runs out, these end the program with
// status 2, so the library must not use them.
#pragma once

#include <stddef.h>

// Gives `memory` back, unless an allocator returned NULL for it.
void *hr_required(void *memory) __attribute__((returns_nonnull));

// Zeroed memory for `count` items.
void *hr_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));

// A list starts as zeros, and is freed by free(list.items). Adding to it may move the items. It
// keeps its room when `count` is set back.
#define HR_LIST(type)       \
  struct {                  \
    type *items;            \
    size_t count, capacity; \
  }

// Appends a value.
#define HR_PUSH(list, ...)                                                               \
  ((list).items =                                                                        \
       hr_list_room((list).items, (list).count, &(list).capacity, sizeof *(list).items), \
   (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

// Appends a zeroed item, and gives its address.
#define HR_APPEND(list) \
  (HR_PUSH(list, (__typeof__(*(list).items)){0}), &(list).items[(list).count - 1])

// -1, 0 or 1, for qsort and its kin.
#define HR_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// For the macros: `items`, with room for one more than `count`. A capacity is a power of two.
void *hr_list_grow(void *items, size_t *capacity, size_t size) __attribute__((returns_nonnull));
static inline void *hr_list_room(void *items, size_t count, size_t *capacity, size_t size) {
  return count < *capacity ? items : hr_list_grow(items, capacity, size);
}
