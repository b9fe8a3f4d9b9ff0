#include "base/memory.h"

#include <err.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 2 };

void *hr_required(void *memory) {
  if (memory == NULL) errx(2, "out of memory");
  return memory;
}

void *hr_zeroed(size_t count, size_t size) { return hr_required(calloc(count ? count : 1, size)); }

void *hr_list_grow(void *items, size_t *capacity, size_t size) {
  *capacity = *capacity ? *capacity * 2 : FIRST_CAPACITY;
  return hr_required(reallocarray(items, *capacity, size));
}
