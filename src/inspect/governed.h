// What the governor knows of a process, read through its board.
#pragma once

#include "inspect/board.h"
#include "inspect/snapshot.h"
#include "inspect/symbols.h"

// One of the governor's families. Its threads may be in several of a snapshot's, by their names.
typedef struct hr_origin {
  char name[HR_TITLE_SIZE];
  bool names_members; // the name is its members' own, and longer than the kernel's
  bool only_grows;
  hr_code_place site, start;
  const char *java_stack; // one frame a line, or NULL
  hr_word full_span, members, listed, unjoined, created, trims;
  int32_t growth_per_minute;
  hr_thread_family *largest; // the part of it under which those counts are shown
} hr_origin;

typedef struct {
  char name[HR_EVENT_NAME_SIZE];
  uint32_t count;
  hr_word time_ms, bytes;
  uint32_t origin; // see hr_governed_origin()
} hr_timeline_event;

typedef struct hr_governed {
  hr_word addresses[HR_BOARD_ADDRESSES];
  hr_board_place fields[HR_BOARD_FIELDS];

  hr_word families; // where the governor's table is

  bool pressure;
  hr_word uptime_ms, shrunk_threads, reclaimed;
  size_t origin_count, event_count;
  hr_origin **origins;       // NULL for one that has no threads, or did not fit
  hr_timeline_event *events; // oldest first
} hr_governed;

// The name under which its threads are shown.
static inline const char *hr_origin_title(const hr_origin *origin) {
  return origin->largest ? origin->largest->name : origin->name;
}

// The address of the board of a governor that has started, if it lies in `range`; otherwise 0.
hr_word hr_board_find_in(const hr_proc *proc, hr_range range);

// Sets `snapshot->governed`, with its origins and events, if the governor has started.
void hr_governed_read(hr_snapshot *snapshot, hr_word board);

// Finds the library and function of each origin's creator, and a name for those that have none.
void hr_governed_name_creators(hr_snapshot *snapshot);

// The origin with that index, or NULL.
hr_origin *hr_governed_origin(const hr_governed *governed, hr_word index);

// Ties the listed threads to their records.
void hr_governed_match_threads(hr_snapshot *snapshot);
