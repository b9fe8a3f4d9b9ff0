#include "governor/heap_use.h"

#include <stdint.h>

#include "governor/options.h"

hr_heap_use hr_heap;
static atomic_size_t raised_floor;

static void raise_to(atomic_size_t *value, size_t least) {
  size_t seen = *value;
  while (seen < least && !atomic_compare_exchange_weak(value, &seen, least)) continue;
}

void hr_heap_note_peak(size_t bytes) {
  static atomic_size_t told;
  raise_to(&hr_heap.peak, bytes);
  hr_heap_watcher *watcher = hr_heap.watcher;
  if (watcher == NULL || bytes < told + HR_HEAP_NOTABLE) return;
  told = bytes;
  size_t limit = hr_heap.limit;
  watcher(bytes, hr_heap.first_limit != 0 && bytes >= limit - limit / 8);
}

void hr_heap_raise_floor(size_t limit) { raise_to(&raised_floor, limit); }

// The heap reserves twice its limit.
size_t hr_heap_bytes_above(size_t limit) {
  size_t half = hr_heap.reserved / 2;
  return limit < half ? 2 * (half - limit) / hr_heap.ranges : 0;
}

size_t hr_heap_floor(void) {
  size_t peak = hr_heap.peak, floor = hr_options.heap_floor, raised = raised_floor;
  size_t twice = peak > SIZE_MAX / 2 ? SIZE_MAX : 2 * peak;
  if (floor < raised) floor = raised;
  return floor < twice ? twice : floor;
}
