// All that the input says of one process.
#pragma once

#include "explain/messages.h"
#include "explain/threads.h"
#include "inspect/address_space.h"

typedef enum {
  HR_CLUE_BITS,
  HR_CLUE_SIZE,
  HR_CLUE_PEAK_SIZE,
  HR_CLUE_SIZE_LIMIT,
  HR_CLUE_STACK_LIMIT,
  HR_CLUE_DATA,
  HR_CLUE_DATA_LIMIT,
  HR_CLUE_THREADS,
  HR_CLUE_USER_TASK_LIMIT,
  HR_CLUE_SYSTEM_TASK_LIMIT,
  HR_CLUE_GROUP_TASKS,
  HR_CLUE_GROUP_TASK_LIMIT,
  HR_CLUE_MAPPINGS,
  HR_CLUE_MAPPING_LIMIT,
  HR_CLUE_FDS,
  HR_CLUE_FD_LIMIT,
  HR_CLUE_COMMITTED,
  HR_CLUE_COMMIT_LIMIT,
  HR_CLUE_SECCOMP,
  HR_CLUE_JAVA_THREADS, // as the dump's header counts them
} hr_clue_kind;

typedef struct {
  uint64_t value;
  hr_quote quote;
  hr_clue_kind kind;
} hr_clue;

// A failure message, with its repeats.
typedef struct {
  const hr_message *message;
  hr_faults causes;
  hr_quote quote;
  uint64_t repeats;
  uint64_t request; // bytes, or 0
  hr_clue size;     // the VmSize that ART adds to the line; it shares `quote`'s text, or has none
  bool fatal, from_glibc;
  char *parts[HR_MOST_CAPTURES]; // the texts that the pattern captured, or NULL
} hr_sighting;

// The parts of a crossed-dex message. They are NULL if its line is cut short.
enum { HR_DEX_CALLER, HR_DEX_CALLER_FILE, HR_DEX_CALLEE, HR_DEX_CALLEE_FILE };
bool hr_sighting_is_one_dex_twice(const hr_sighting *sighting);

typedef struct {
  hr_range range;
  hr_use use;
} hr_used_range;

typedef struct {
  hr_address_space space;
  HR_LIST(hr_used_range) ranges; // neighbours of one kind are joined
  hr_quote first;                // its first line
  uint64_t last_start;
  bool is_summary;    // from a report: `space` is finished, and there are no ranges
  bool reaches_stack; // the main stack comes last but for a few pages, so the map is whole
} hr_map;

// A moment in Headroom's own report.
typedef struct {
  uint64_t milliseconds, bytes, count;
  char *event;
  char *family; // or NULL
} hr_moment;

typedef struct {
  uint32_t pid;            // or 0
  char *name;              // or NULL
  size_t last_seen;        // the record's clock at its start, or at its latest failure
  size_t order;            // in the input
  hr_runtime_kind runtime; // as its map shows
  bool on_android, from_xcrash;
  bool is_dump;           // a dump or a stretch of bare text, and not the log lines of one pid
  bool is_kernel;         // one line of the kernel's
  bool stands_apart;      // with no pid, in a bugreport: it may be about anything
  bool absorbed;          // into another, so it is empty
  bool governed;          // Headroom was loaded
  unsigned open_sections; // parts of a dump that began and did not end
  const char *partial;    // the file that is cut off, or NULL
  int64_t seconds;        // of its latest dated line
  hr_range java_heap;
  HR_LIST(hr_clue) clues; // one of each kind at most
  HR_LIST(hr_sighting) sightings;
  HR_LIST(hr_moment) timeline;
  hr_map *map;
  hr_thread_dump dump;
} hr_process;

// NULL if it is unknown.
const hr_clue *hr_process_clue(const hr_process *process, hr_clue_kind kind);

// These take over the quote's text.
void hr_process_set_clue(hr_process *process, hr_clue_kind kind, uint64_t value, hr_quote quote);
void hr_process_start_map(hr_process *process, hr_quote first);

void hr_process_add_mapping(hr_process *process, const hr_mapping *mapping);
void hr_process_set_name(hr_process *process, hr_text name);

// Whether it has a message of a failure, and not only a lookalike.
bool hr_process_has_failed(const hr_process *process);

// Moves what `from` knows into `into`. Where both know a thing, the fuller or the later stays.
void hr_process_absorb(hr_process *into, hr_process *from);

// Sums the map, solves the waits and sees whether anything is cut off. Call it once, last.
void hr_process_finish(hr_process *process);

void hr_process_free(hr_process *process);
