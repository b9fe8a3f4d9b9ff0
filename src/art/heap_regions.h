// The region space of ART's copying collector: which regions are in use, and how to cut it where
// ART has no code for that.
#pragma once

#include "art/heap_layout.h"

#define HR_REGION ((size_t)256 << 10)

typedef struct {
  hr_word *first_top; // region 0's top_
  size_t stride;      // from one region to the next, in words
} hr_regions;

// Finds the table of regions. False if the space is no region space.
bool hr_regions_find(const hr_heap_layout *layout, hr_regions *regions);

// The least size of the space that leaves out no region in use, and has as many free for the
// collector to copy into. It takes no lock, so it may be out of date at once.
size_t hr_regions_least_size(const hr_heap_layout *layout, const hr_regions *regions);

// art::Mutex's ExclusiveLock and ExclusiveUnlock.
typedef void hr_mutex_call(hr_word *mutex, void *thread);
typedef struct {
  hr_mutex_call *lock, *unlock;
  void *thread; // the caller's art::Thread
} hr_mutex_calls;

// Does to the space what ART does from Android 9: lowers its count of regions, its bounds and its
// bitmap's, and unmaps all above `size`. False, with
// nothing changed, if a field is not found or hr_regions_least_size() is more.
bool hr_regions_cut(const hr_heap_layout *layout, const hr_regions *regions, size_t size,
                    const hr_mutex_calls *mutex);
