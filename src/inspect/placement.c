// The kernel puts a mapping at the top of the highest hole that it fits. Arenas are aligned, so
// each may leave a new hole, and small mappings that gather in a hole merge into one.
#include "inspect/placement.h"

#include <string.h>

enum { MOST_HOLES = 1024, MOST_THREADS = 1 << 16, HUGE_PAGE = 2 << 20, ARENA_MAPPINGS = 2 };
enum { OBJECT_POOL = 1 << 20, THREADS_A_POOL = 512 }; // CPython's, at 2 KB of objects a thread

typedef struct {
  hr_word start, end;
  bool under_side_mapping;
} hole;

typedef struct {
  hole holes[MOST_HOLES]; // in rising order; the first is the open space below all the rest
  size_t count;
  hr_word last_end;
  hr_word next_arena; // where glibc will ask for one first, or 0
} layout;

static bool note_hole(const hr_mapping *mapping, void *context) {
  const uint64_t open_space = (uint64_t)1 << 36;
  layout *map = context;
  if (hr_mapping_is_named(mapping, "[stack]")) return false;
  if (mapping->start - map->last_end >= open_space) map->count = 0;
  if (mapping->start > map->last_end)
    map->holes[map->count++] = (hole){map->last_end, (hr_word)mapping->start, false};
  map->last_end = (hr_word)mapping->end;
  return map->count < MOST_HOLES;
}

static hole *highest_fit(layout *map, hr_word size) {
  hole *fit = &map->holes[map->count - 1];
  while (fit > map->holes && fit->end - fit->start < size) fit--;
  return fit;
}

static void cut_arena(layout *map, hole *from, hr_word start) {
  if (map->count < MOST_HOLES && start + HR_ARENA_SIZE < from->end) {
    memmove(from + 1, from, (size_t)(map->holes + map->count++ - from) * sizeof *from);
    from[1].start = start + HR_ARENA_SIZE;
  }
  *from = (hole){from->start, start, false};
}

// glibc maps twice the size and keeps an aligned half. If both are aligned, it keeps the lower and
// next time asks for the upper, or takes any aligned range that the kernel offers in its place.
static void place_arena(layout *map) {
  hr_word wanted = map->next_arena;
  map->next_arena = 0;
  if (wanted != 0) {
    hole *fit = highest_fit(map, HR_ARENA_SIZE);
    hr_word start =
        fit->start == wanted ? wanted : (fit->end - HR_ARENA_SIZE) & -(hr_word)HUGE_PAGE;
    if (start % HR_ARENA_SIZE == 0) {
      cut_arena(map, fit, start);
      return;
    }
  }
  hole *fit = highest_fit(map, 2 * HR_ARENA_SIZE);
  hr_word start = (fit->end - 2 * HR_ARENA_SIZE) & -(hr_word)HUGE_PAGE;
  if (start % HR_ARENA_SIZE == 0) map->next_arena = start + HR_ARENA_SIZE;
  cut_arena(map, fit, (start + HR_ARENA_SIZE - 1) & -HR_ARENA_SIZE);
}

// Returns whether it merged with the mapping above.
static bool place(layout *map, hr_word size, bool is_side_mapping) {
  hole *fit = highest_fit(map, size);
  bool merges = is_side_mapping && fit->under_side_mapping;
  *fit = (hole){fit->start, fit->end - size, is_side_mapping};
  return merges;
}

hr_word hr_placement_count_merges(hr_snapshot *snapshot, const hr_thread_cost *cost,
                                  hr_word side_size, hr_word room) {
  layout map = {0};
  if (hr_maps_each(hr_proc_path(&snapshot->proc, "maps"), note_hole, &map) != 0 || map.count == 0 ||
      map.count == MOST_HOLES) {
    return HR_UNKNOWN;
  }
  if (cost->arenas > 1 && map.count > 1 && map.holes[1].start == map.holes[0].end + HR_ARENA_SIZE)
    map.next_arena = map.holes[1].start;

  hr_word merges = 0, used = 0;
  for (uint32_t thread = 0; thread < MOST_THREADS && used < room + merges; thread++) {
    place(&map, cost->stack, false);
    if (thread < cost->new_arenas) {
      place_arena(&map);
      used += ARENA_MAPPINGS;
    }
    merges += place(&map, side_size, true);
    used += cost->mappings;
    // How full the present pool is cannot be seen, so it is taken for half full.
    if (thread % THREADS_A_POOL == THREADS_A_POOL / 2) place(&map, OBJECT_POOL, true);
  }
  return merges;
}
