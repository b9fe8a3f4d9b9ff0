#include "inspect/thread_cost.h"

#include <string.h>

#include "inspect/placement.h"
#include "inspect/steps.h"
#include "os/pages.h"

enum { KB = 1024, MB = 1024 * 1024 };

// What a runtime allocates for each thread, as measured: it mostly lands in holes and in heaps,
// where the map cannot tie it to a thread.
static const struct {
  uint16_t side_mapping_kb, heap_kb;
} runtimes[] = {
    [HR_NATIVE] = {0, 0},
    [HR_CPYTHON] = {16, 3}, // the first chunk of its frame stack
    [HR_HOTSPOT] = {0, 7},
    [HR_ART] = {0, 45},
};

// Finds the value that most of a series have, if there is one, in no memory (Boyer and Moore).
typedef struct {
  hr_word value;
  uint32_t lead;
} majority;

static void vote(majority *poll, hr_word value) {
  if (poll->lead == 0) poll->value = value;
  poll->lead += poll->value == value ? 1 : -1U;
}

static bool is_main(const hr_snapshot *snapshot, const hr_thread_view *thread) {
  return thread->tid == snapshot->pid;
}

// HotSpot's collector and compiler threads have sizes of their own.
static bool is_hotspot_internal(const char *name) {
  static const char prefixes[][7] = {"GC ", "G# ", "C# ", "VM ", "Z", "Shenan"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
  }
  return false;
}

// The largest family with a stack besides the main one; of equals, the youngest.
static const hr_thread_family *choose_family(const hr_snapshot *snapshot) {
  const hr_thread_family *best = NULL;
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    const hr_thread_view *thread = snapshot->threads[i];
    const hr_thread_family *family = thread->family;
    if (is_main(snapshot, thread) || thread->stack_size == 0 || family == best ||
        (!HR_IN_APP && snapshot->runtime == HR_HOTSPOT && is_hotspot_internal(family->name))) {
      continue;
    }
    if (!best || family->count > best->count ||
        (family->count == best->count && family->newest > best->newest)) {
      best = family;
    }
  }
  return best;
}

// For a process in which no thread could be tied to its stack.
static hr_word default_stack(const hr_snapshot *snapshot, hr_word stack_limit) {
  hr_word page = hr_page_size();
  const hr_address_space *space = &snapshot->space;
  if (snapshot->thread_count > 1 && space->thread_stacks > 0) // they are running, or hidden
    return (hr_word)space->thread_stack_bytes / space->thread_stacks;
  if (hr_snapshot_libc(snapshot) == HR_MUSL) return 128 * KB + 3 * page;
  if (hr_snapshot_libc(snapshot) == HR_BIONIC) return MB;
  if (stack_limit == HR_UNKNOWN) return 2 * MB + page;
  const hr_word largest = -(2 * HR_ARENA_SIZE); // so that no sum with it wraps
  return (stack_limit < largest ? stack_limit : largest) + page;
}

typedef struct {
  const hr_snapshot *snapshot;
  hr_thread_cost *cost;
  hr_thread_view **next, **end;
  hr_word last_end, side_size, holes;
  hr_word bytes, mappings; // since the top of the family's last stack
  majority stride_bytes, stride_mappings;
} layout_walk;

static void add_gap(layout_walk *walk, hr_word end) {
  if (end <= walk->last_end) return;
  hr_word size = end - walk->last_end, rest = size % walk->cost->stack;
  walk->cost->stacks_that_fit += size / walk->cost->stack;
  walk->cost->too_small_free += rest;
  if (walk->side_size && size < 2 * HR_ARENA_SIZE) walk->holes += rest / walk->side_size;
}

// What lies between two neighbouring stacks of a family is what each member maps for itself.
static bool walk_mapping(const hr_mapping *mapping, void *context) {
  layout_walk *walk = context;
  if (mapping->start >= walk->snapshot->space.ceiling) return false;
  bool is_main_stack = hr_mapping_is_named(mapping, "[stack]");
  add_gap(walk, (hr_word)mapping->start - (is_main_stack ? MB : 0)); // the kernel keeps that gap
  walk->last_end = (hr_word)mapping->end;
  walk->bytes += (hr_word)(mapping->end - mapping->start);
  walk->mappings++;
  for (; walk->next < walk->end && (*walk->next)->stack_pointer < mapping->end; walk->next++) {
    const hr_thread_view *thread = *walk->next;
    if (thread->family != walk->cost->like || thread->stack_size == 0) continue;
    if (walk->bytes >= thread->stack_size && walk->bytes - thread->stack_size < HR_ARENA_SIZE) {
      vote(&walk->stride_bytes, walk->bytes - thread->stack_size);
      vote(&walk->stride_mappings, walk->mappings);
    }
    walk->bytes = walk->mappings = 0;
  }
  return true;
}

static layout_walk walk_layout(hr_snapshot *snapshot, hr_thread_cost *cost) {
  layout_walk walk = {.snapshot = snapshot,
                      .cost = cost,
                      .next = snapshot->sorted,
                      .end = snapshot->sorted + snapshot->thread_count,
                      .last_end = 64 * KB, // vm.mmap_min_addr
                      .side_size = runtimes[snapshot->runtime].side_mapping_kb * (hr_word)KB,
                      .bytes = 2 * HR_ARENA_SIZE};
  cost->stacks_that_fit = cost->too_small_free = 0;
  hr_snapshot_sort_by_stack(snapshot);
  hr_maps_each(hr_proc_path(&snapshot->proc, "maps"), walk_mapping, &walk);
  add_gap(&walk, (hr_word)snapshot->space.ceiling);
  if (!snapshot->has_space) cost->stacks_that_fit = HR_UNKNOWN;
  return walk;
}

void hr_thread_cost_resize(hr_snapshot *snapshot, hr_word stack, hr_thread_cost *cost) {
  cost->stack = stack;
  walk_layout(snapshot, cost);
}

// Without the main arena.
static uint32_t arena_limit(hr_proc *proc) {
  enum { ARENAS_A_CORE = 8 };
  static const char variable[] = "MALLOC_ARENA_MAX=", tunable[] = "glibc.malloc.arena_max=";
  for (const char *entry = hr_proc_read(proc, "environ"); *entry; entry += strlen(entry) + 1) {
    const char *tuned = strstr(entry, tunable);
    hr_word most = tuned ? hr_proc_field(tuned, tunable) : hr_proc_field(entry, variable);
    if (most - 1 < UINT32_MAX) return (uint32_t)most - 1;
  }
  const char *cores = hr_proc_read_path(proc, "/sys/devices/system/cpu/online"); // as "0-3"
  const char *last = strrchr(cores, '-');
  uint32_t limit = ARENAS_A_CORE * (last ? (uint32_t)hr_proc_number(last + 1, 0) + 1 : 1);
  return limit > ARENAS_A_CORE ? limit - 1 : ARENAS_A_CORE;
}

// Each thread that allocates gets an arena of its own, until there are as many as glibc allows.
static void estimate_arenas(hr_snapshot *snapshot, hr_thread_cost *cost) {
  if (hr_snapshot_libc(snapshot) != HR_GLIBC || HR_WORD_SIZE(&snapshot->proc) != 8) return;
  cost->arenas = (uint32_t)(snapshot->space.used[HR_USE_ARENAS] / HR_ARENA_SIZE);
  cost->arena_limit = arena_limit(&snapshot->proc);
  bool each_takes_one = cost->like
                            ? cost->arenas > 0 && cost->arenas + 1 >= cost->like->count * 3 / 4
                            : snapshot->runtime != HR_NATIVE;
  if (each_takes_one && cost->arenas < cost->arena_limit)
    cost->new_arenas = cost->arena_limit - cost->arenas;
}

// Descriptors count as the threads' only if there are about 1, 2, 3 or 4 for each member. In a
// small family, nearly any number is about that.
static uint32_t descriptors_each(const hr_thread_family *family, hr_word descriptors) {
  enum { FEWEST_MEMBERS = 16, MOST_EACH = 4, STANDARD_STREAMS = 3, OTHERS = 3 };
  if (!family || family->count < FEWEST_MEMBERS || descriptors == HR_UNKNOWN) return 0;
  uint32_t members = family->count - 1; // one may be the main thread
  uint32_t open = descriptors > STANDARD_STREAMS ? (uint32_t)descriptors - STANDARD_STREAMS : 0;
  return open / members <= MOST_EACH && open % members <= OTHERS + members / 8 ? open / members : 0;
}

// Before Linux 6.7 a stack merges with the data mapped just above it.
static bool stacks_merge(hr_proc *proc) {
  const char *release = hr_proc_read_system(proc, "sys/kernel/osrelease");
  const char *dot = strchr(release, '.');
  return dot && hr_proc_number(release, 0) * 100 + hr_proc_number(dot + 1, 0) < 607;
}

void hr_thread_cost_estimate(hr_snapshot *snapshot, hr_word stack_limit, hr_word descriptors,
                             hr_thread_cost *cost) {
  enum { GUARD_AND_STACK = 2, CLEAR_LEAD = 2 };
  *cost = (hr_thread_cost){.like = choose_family(snapshot), .mappings = GUARD_AND_STACK};
  majority size = {default_stack(snapshot, stack_limit), 0};
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    const hr_thread_view *thread = snapshot->threads[i];
    if (thread->family == cost->like && thread->stack_size > 0 && !is_main(snapshot, thread))
      vote(&size, thread->stack_size);
  }
  cost->stack = size.value;
  cost->descriptors = descriptors_each(cost->like, descriptors);
  estimate_arenas(snapshot, cost);

  layout_walk walk = walk_layout(snapshot, cost);
  if (walk.stride_bytes.lead >= CLEAR_LEAD) cost->other_bytes = walk.stride_bytes.value;
  if (walk.stride_mappings.lead >= CLEAR_LEAD)
    cost->mappings = (uint32_t)walk.stride_mappings.value;
  if (!HR_IN_APP && cost->other_bytes < walk.side_size && !stacks_merge(&snapshot->proc)) {
    cost->other_bytes = walk.side_size;
    cost->mappings++;
    cost->side_mappings_in_holes = (uint32_t)walk.holes;
  }
  if (cost->arenas + cost->new_arenas == 0)
    cost->other_bytes += runtimes[snapshot->runtime].heap_kb * (hr_word)KB;
}

void hr_thread_cost_refine(hr_snapshot *snapshot, hr_word mappings_left, hr_thread_cost *cost) {
  hr_word side_size = runtimes[snapshot->runtime].side_mapping_kb * (hr_word)KB;
  if (side_size == 0 || cost->arena_limit == 0 || stacks_merge(&snapshot->proc)) return;
  hr_word merges = hr_placement_count_merges(snapshot, cost, side_size, mappings_left);
  if (merges != HR_UNKNOWN) cost->side_mappings_in_holes = (uint32_t)merges;
}
