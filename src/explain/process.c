#include "explain/process.h"

#include <stdlib.h>
#include <string.h>

bool hr_sighting_is_one_dex_twice(const hr_sighting *sighting) {
  const char *caller = sighting->parts[HR_DEX_CALLER_FILE],
             *callee = sighting->parts[HR_DEX_CALLEE_FILE];
  return caller && callee && strcmp(caller, callee) == 0;
}

static hr_clue *find_clue(const hr_process *process, hr_clue_kind kind) {
  for (size_t i = 0; i < process->clues.count; i++) {
    if (process->clues.items[i].kind == kind) return &process->clues.items[i];
  }
  return NULL;
}

const hr_clue *hr_process_clue(const hr_process *process, hr_clue_kind kind) {
  return find_clue(process, kind);
}

void hr_process_set_clue(hr_process *process, hr_clue_kind kind, uint64_t value, hr_quote quote) {
  hr_clue *clue = find_clue(process, kind);
  if (clue == NULL) clue = HR_APPEND(process->clues);
  free(clue->quote.text);
  *clue = (hr_clue){value, quote, kind};
}

void hr_process_set_name(hr_process *process, hr_text name) {
  if (name.length == 0) return;
  free(process->name);
  process->name = hr_text_copy(name, HR_LONGEST_NAME);
}

static void free_map(hr_map *map) {
  if (map == NULL) return;
  free(map->ranges.items);
  free(map->first.text);
  free(map);
}

static void keep_range(hr_range range, hr_use use, void *context) {
  hr_map *map = context;
  hr_used_range *last = map->ranges.count > 0 ? &map->ranges.items[map->ranges.count - 1] : NULL;
  if (last && last->use == use && last->range.start + last->range.size == range.start) {
    last->range.size += range.size;
  } else {
    *HR_APPEND(map->ranges) = (hr_used_range){range, use};
  }
}

void hr_process_start_map(hr_process *process, hr_quote first) {
  free_map(process->map);
  hr_map *map = process->map = hr_zeroed(1, sizeof *map);
  map->first = first;
  map->space = (hr_address_space){.java_heap = process->java_heap, .observer = {keep_range, map}};
}

void hr_process_add_mapping(hr_process *process, const hr_mapping *mapping) {
  hr_map *map = process->map;
  hr_text name = {mapping->name, mapping->name_length};
  hr_address_space_add(&map->space, mapping);
  map->last_start = mapping->start;
  map->reaches_stack |= hr_text_contains(name, "[stack]");
  if (!(mapping->access & HR_MAP_EXECUTE)) return;
  process->on_android |= hr_text_contains(name, "/system/bin/");
  if (hr_text_contains(name, "/libjvm.so")) process->runtime = HR_RUNTIME_HOTSPOT;
  if (hr_text_contains(name, "/bin/python")) process->runtime = HR_RUNTIME_PYTHON;
  if (hr_text_contains(name, "/bin/node")) process->runtime = HR_RUNTIME_NODE;
}

bool hr_process_has_failed(const hr_process *process) {
  for (size_t i = 0; i < process->sightings.count; i++) {
    if (process->sightings.items[i].causes != 0) return true;
  }
  return false;
}

#define SWAP(type, a, b) \
  do {                   \
    type held = (a);     \
    (a) = (b);           \
    (b) = held;          \
  } while (0)

static bool has_threads(const hr_thread_dump *dump) {
  return dump->threads.count > 0 || dump->reported.count > 0 || dump->families.count > 0;
}

void hr_process_absorb(hr_process *into, hr_process *from) {
  if (into->pid == 0) into->pid = from->pid;
  if (into->name == NULL) SWAP(char *, into->name, from->name);
  if (into->partial == NULL) into->partial = from->partial;
  if (into->java_heap.size == 0) into->java_heap = from->java_heap;
  if (into->runtime == HR_RUNTIME_NATIVE) into->runtime = from->runtime;
  into->on_android |= from->on_android;
  into->governed |= from->governed;
  if (into->last_seen < from->last_seen) into->last_seen = from->last_seen;
  for (size_t i = 0; i < from->clues.count; i++) {
    const hr_clue *clue = &from->clues.items[i];
    hr_process_set_clue(into, clue->kind, clue->value, clue->quote);
  }
  for (size_t i = 0; i < from->sightings.count; i++) {
    *HR_APPEND(into->sightings) = from->sightings.items[i];
  }
  for (size_t i = 0; i < from->timeline.count; i++) {
    *HR_APPEND(into->timeline) = from->timeline.items[i];
  }
  from->clues.count = from->sightings.count = from->timeline.count = 0;
  if (from->map && (into->map == NULL || from->map->reaches_stack)) {
    SWAP(hr_map *, into->map, from->map);
  }
  if (has_threads(&from->dump) && (from->dump.from_java || !into->dump.from_java)) {
    SWAP(hr_thread_dump, into->dump, from->dump);
  }
  from->absorbed = true;
}

// The dump's own totals show a loss in the middle or at the start, as a paste often has.
static bool map_is_whole(const hr_process *process) {
  const hr_map *map = process->map;
  const hr_clue *count = hr_process_clue(process, HR_CLUE_MAPPINGS);
  const hr_clue *size = hr_process_clue(process, HR_CLUE_SIZE);
  if (count && count->quote.place.file == map->first.place.file) {
    return map->space.mappings >= count->value;
  }
  return map->reaches_stack && (size == NULL || map->space.total >= size->value / 2);
}

// Only an hs_err file says where HotSpot's heap is. With compressed pointers it is below 32 GB,
// where a 64-bit JVM has nothing else that is large.
static void find_hotspot_heap(hr_map *map) {
  const uint64_t compressed_limit = (uint64_t)32 << 30;
  for (hr_used_range *used = map->ranges.items; used < map->ranges.items + map->ranges.count;
       used++) {
    if (used->range.start >= compressed_limit) break;
    if (used->use != HR_USE_NATIVE_HEAP && used->use != HR_USE_OTHER) continue;
    map->space.used[used->use] -= used->range.size;
    map->space.used[HR_USE_JAVA_HEAP] += used->range.size;
    used->use = HR_USE_JAVA_HEAP;
  }
}

void hr_process_finish(hr_process *process) {
  hr_map *map = process->map;
  if (map != NULL && !map->is_summary) {
    map->space.cut_off = !map_is_whole(process);
    hr_address_space_finish(&map->space);
    if (map->space.cut_off) process->partial = map->first.place.file;
    bool may_be_unnamed =
        map->space.used[HR_USE_JAVA_HEAP] == 0 && !hr_address_space_is_32_bit(&map->space);
    if (process->runtime == HR_RUNTIME_HOTSPOT && may_be_unnamed && map->ranges.count > 0)
      find_hotspot_heap(map);
  }
  hr_thread_dump_solve(&process->dump);
  const hr_clue *declared = hr_process_clue(process, HR_CLUE_JAVA_THREADS);
  if (declared && process->dump.managed < declared->value) {
    process->partial = declared->quote.place.file;
  }
}

void hr_process_free(hr_process *process) {
  for (size_t i = 0; i < process->clues.count; i++) free(process->clues.items[i].quote.text);
  for (size_t i = 0; i < process->sightings.count; i++) {
    hr_sighting *sighting = &process->sightings.items[i];
    free(sighting->quote.text);
    for (size_t part = 0; part < HR_MOST_CAPTURES; part++) free(sighting->parts[part]);
  }
  for (size_t i = 0; i < process->timeline.count; i++) {
    free(process->timeline.items[i].event);
    free(process->timeline.items[i].family);
  }
  free(process->clues.items);
  free(process->sightings.items);
  free(process->timeline.items);
  free_map(process->map);
  hr_thread_dump_clear(&process->dump);
  free(process->name);
  free(process);
}
