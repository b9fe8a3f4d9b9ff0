// The functions of headroom.h that measure and release the large reservations.
#include <string.h>

#include "governor/early.h"
#include "governor/heap_use.h"
#include "governor/large.h"
#include "headroom.h"

#define BY_REQUEST "the program asked for room"

const char *headroom_shrink_heap(size_t limit) {
  hr_spare now = hr_large_spare(HR_LARGE_HEAP);
  if (now.end == 0) return now.bound;
  size_t bytes = hr_heap_bytes_above(limit);
  return bytes == 0 ? NULL : hr_large_release(HR_LARGE_HEAP, bytes, BY_REQUEST);
}

const char *headroom_release_webview(void) {
  return hr_large_release(HR_LARGE_WEBVIEW, 1, BY_REQUEST);
}

const char *headroom_shrink_to_share(unsigned percent) {
  return hr_early_check(percent < 100 ? percent : 100);
}

void headroom_get_sizes(headroom_sizes *sizes, size_t size) {
  hr_space space = hr_space_bounds();
  bool measured = hr_space_measure(&space);
  headroom_sizes now = {
      .address_space = space.size,
      .mapped = measured ? space.size - space.room : 0,
      .heap_spare = hr_large_spare(HR_LARGE_HEAP).bytes,
      .webview_spare = hr_large_spare(HR_LARGE_WEBVIEW).bytes,
  };
  now.heap_limit = hr_heap.limit;
  now.heap_reserved = hr_heap.reserved;
  now.heap_peak = hr_heap.peak;
  memset(sizes, 0, size);
  memcpy(sizes, &now, size < sizeof now ? size : sizeof now);
}
