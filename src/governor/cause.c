#include "governor/cause.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "inspect/maps.h"
#include "os/sys.h"

// A thread needs up to this many mappings.
enum { MAPPINGS_PER_THREAD = 8 };
// A 32-bit process that is within RLIMIT_AS always has a free range of this size.
#define SURE_RANGE (8 * HR_MB)
// Even a full address space shows this much room: the gap below the first stack, and the low pages.
#define UNUSABLE_ROOM (4 * HR_MB)

typedef struct {
  size_t count;
  uint64_t end, largest_gap;
} map_summary;

static bool add_mapping(const hr_mapping *mapping, void *context) {
  map_summary *summary = context;
  uint64_t gap = mapping->start > summary->end ? mapping->start - summary->end : 0;
  if (gap > summary->largest_gap) summary->largest_gap = gap;
  summary->end = mapping->end;
  summary->count++;
  return true;
}

static map_summary summarise_map(void) {
  map_summary summary = {0};
  hr_maps_each("/proc/thread-self/maps", add_mapping, &summary);
  if (summary.count == 0) hr_maps_each("/proc/self/maps", add_mapping, &summary);
  return summary;
}

static bool out_of_mappings(void) {
  char text[24];
  bool known = hr_sys_read_file("/proc/sys/vm/max_map_count", text, sizeof text) > 0;
  unsigned long most = known ? strtoul(text, NULL, 10) : 65530;
  return summarise_map().count + MAPPINGS_PER_THREAD >= most;
}

static bool can_map(size_t bytes, int access) {
  uintptr_t start = hr_pages_reserve(bytes);
  if (start == 0) return false;
  bool allowed = access == PROT_NONE || hr_pages_protect(start, bytes, access);
  hr_pages_unmap(start, bytes);
  return allowed;
}

hr_cause hr_cause_of_mapping(size_t bytes, bool placed, hr_space *space) {
  if (!hr_space_measure(space)) return HR_CAUSE_UNKNOWN;
  bool ranges_run_out = sizeof(long) == 4 && !placed;
  if (space->limited && bytes > space->room) {
    bool in_pieces = ranges_run_out && bytes > SURE_RANGE && summarise_map().largest_gap < bytes;
    return in_pieces ? HR_CAUSE_NO_RANGE : HR_CAUSE_ADDRESS_LIMIT;
  }
  if (!ranges_run_out || can_map(bytes, PROT_NONE)) return HR_CAUSE_NONE;
  bool nothing_maps = space->room > UNUSABLE_ROOM && !can_map(hr_page_size(), PROT_NONE);
  return nothing_maps && out_of_mappings() ? HR_CAUSE_MAP_COUNT : HR_CAUSE_NO_RANGE;
}

hr_cause hr_cause_of_thread(size_t bytes) {
  if (out_of_mappings()) return HR_CAUSE_MAP_COUNT;
  return can_map(bytes, PROT_READ | PROT_WRITE) ? HR_CAUSE_TASK_LIMIT : HR_CAUSE_COMMIT_LIMIT;
}
