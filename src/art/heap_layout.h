// Finds the few words of ART's heap that a clamp needs, by their values.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/object.h"

#define HR_HEAP_UNVERIFIED "this ART's heap cannot be verified"

// Words of ART's objects, which its threads change at any time.
typedef volatile uintptr_t hr_word;

enum { HR_CAPACITY, HR_GROWTH_LIMIT };          // of gc::Heap
enum { HR_BEGIN, HR_END, HR_LIMIT };            // of a ContinuousSpace
enum { HR_MAP_SIZE = 1, HR_MAP_BASE_SIZE = 3 }; // of a MemMap, counted from its begin_

typedef struct {
  hr_word *limits;                        // capacity_ and growth_limit_
  hr_word *allocated;                     // num_bytes_allocated_
  hr_word *space;                         // begin_, end_ and limit_ of the space where objects move
  hr_word *map;                           // that space's mapping
  void (*clamp)(void *env, void *unused); // VMRuntime.clampGrowthLimit
  void *runtime, *total_memory;           // java.lang.Runtime, and its method
} hr_heap_layout;

// Fills in `layout`, on an attached thread in native state, whose local references it keeps.
// Returns NULL, or a phrase that says what could not be found or confirmed.
const char *hr_heap_layout_find(void *env, const hr_object *art, hr_heap_layout *layout);

// Runtime.totalMemory().
size_t hr_heap_total_memory(void *env, const hr_heap_layout *layout);

// Copies `count` words from an address that may be anything; those that cannot be read are 0.
void hr_read_words(uintptr_t *words, uintptr_t address, size_t count);
