#include "inspect/sort.h"

typedef void *__attribute__((may_alias)) item;

// Moves `moving` down from the empty place `at` to where it belongs in the heap.
static void sift(item *heap, size_t count, size_t at, void *moving,
                 bool (*before)(const void *, const void *)) {
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && before(heap[child], heap[child + 1])) child++;
    if (!before(moving, heap[child])) break;
    heap[at] = heap[child];
  }
  heap[at] = moving;
}

void hr_sort(void *pointers, size_t count, bool (*before)(const void *, const void *)) {
  item *heap = pointers;
  for (size_t at = count / 2; at-- > 0;) sift(heap, count, at, heap[at], before);
  while (count-- > 1) {
    void *last = heap[count];
    heap[count] = heap[0];
    sift(heap, count, 0, last, before);
  }
}
