// The profile as data and as text. docs/profile.md specifies the format. Nothing here allocates,
// needs the lock or touches a file, so the library and the command line share it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HR_PROFILE_HEADER "headroom-profile 1\n"

enum {
  HR_PROFILE_VERSION = 1,
  HR_PROFILE_NAME_SIZE = 64,
  HR_PROFILE_LIBRARY_SIZE = 48,
  HR_PROFILE_LINE_SIZE = 640, // holds any line that is written
  HR_PROFILE_PATTERN_SIZE = HR_PROFILE_NAME_SIZE + 1,
  HR_PROFILE_MOST_FACTS = 128,
  HR_PROFILE_MOST_DEATHS = 3, // in a row, and then Headroom backs off
};

typedef enum {
  HR_FACT_NONE,   // a blank line, or one that is damaged or of an unknown kind
  HR_FACT_FAMILY, // these four are stored
  HR_FACT_APP,
  HR_FACT_HEAP,
  HR_FACT_SWITCH,
  HR_FACT_HEADER,
} hr_fact_kind;

// One line. What a kind does not use is 0 or empty.
typedef struct {
  hr_fact_kind kind;
  uint32_t site, start; // a native family's creating call and start routine, as offsets
  // Two facts about one subject merge to the larger of each number from here to `least_kb`.
  uint32_t full_kb;     // the stack that it asks for
  uint32_t floor_kb;    // the least that its runtime or its creator is content with
  uint32_t peak_kb;     // the most that it was seen to use
  uint32_t overflow_kb; // a shrunk stack or a clamped heap of this size was too small
  uint32_t runaway;     // 1 if a member used up a full-size stack, which `peak_kb` leaves out
  uint32_t threads;     // the most alive at once
  uint32_t created;     // the most in one run
  uint32_t deaths;      // runs in a row that crashed soon after Headroom acted
  uint32_t disabled;
  uint32_t least_kb; // the smallest fixed size that it has run with; merges to the smaller
  uint32_t version;  // of the format, in the header
  char library[HR_PROFILE_LIBRARY_SIZE]; // of a native family's start routine
  char name[HR_PROFILE_NAME_SIZE];       // of a family, with digits folded; or an app's version
} hr_fact;

// Reads one line, which need not end in a NUL. Words before the kind, and unknown keys, are passed
// over. A bad value makes the whole line HR_FACT_NONE, and then the result is false.
bool hr_fact_parse(const char *line, size_t length, hr_fact *fact);
// Writes a stored kind as a line, and returns its length: 0 if the fact says nothing.
size_t hr_fact_format(const hr_fact *fact, char line[HR_PROFILE_LINE_SIZE]);

// Orders facts by subject; 0 if they are about the same one.
int hr_fact_compare(const hr_fact *a, const hr_fact *b);
// Adds what `from` knows of the same subject. Order and repetition make no difference.
void hr_fact_merge(hr_fact *into, const hr_fact *from);

// The least limit, in bytes, that the heap should be left.
uint64_t hr_fact_heap_floor(const hr_fact *heap);

// Writes the GLOB of a rule that matches a family. It is printable ASCII, safe within quotes of
// either kind.
void hr_fact_pattern(const hr_fact *family, char pattern[HR_PROFILE_PATTERN_SIZE]);

typedef struct {
  size_t count;
  hr_fact facts[HR_PROFILE_MOST_FACTS];
} hr_profile;

// The fact about the same subject, or NULL.
hr_fact *hr_profile_find(hr_profile *profile, const hr_fact *subject);
// Merges a fact in, and returns where it is. A full profile drops whatever protects least, and the
// result is NULL if that is the new fact.
hr_fact *hr_profile_add(hr_profile *profile, const hr_fact *fact);
