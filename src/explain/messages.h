// The failure messages of each runtime, and the search for them.
#pragma once

#include "explain/fault.h"
#include "explain/pattern.h"

typedef enum {
  HR_RUNTIME_NATIVE,
  HR_RUNTIME_KERNEL, // the line is about some process, and not by it
  HR_RUNTIME_HEADROOM,
  HR_RUNTIME_BIONIC,
  HR_RUNTIME_ART,
  HR_RUNTIME_HOTSPOT,
  HR_RUNTIME_PYTHON,
  HR_RUNTIME_GO,
  HR_RUNTIME_RUST,
  HR_RUNTIME_NODE,
} hr_runtime_kind;

typedef struct {
  // Its first number is the size of the request, and its second the room left in the Java heap.
  const char *pattern;
  const char *meaning;
  hr_runtime_kind runtime;
  hr_faults causes; // all that it can mean; empty if it only looks like such a failure
  hr_fault likely;  // what it means unless other evidence says otherwise, or HR_FAULT_NONE
  bool of_thread;   // it tells of a thread that could not start
  bool is_hint;     // programs also print it for harmless reasons, so alone it proves nothing
  hr_faults risks;  // what Headroom made likelier by the step that the line tells of
  bool survived;    // Headroom made room, and the call went on
} hr_message;

extern const hr_message hr_messages[];
extern const size_t hr_message_count;

// Each pattern has a run of plain characters at least this long, by which lines are sifted.
enum { HR_SHORTEST_ANCHOR = 11, HR_MOST_MESSAGES = 255 };

// The first row that matches `line`, or NULL.
const hr_message *hr_message_find(hr_text line, hr_captures *captures);

// The causes of `message`, narrowed by what its line says besides.
hr_faults hr_message_causes(const hr_message *message, const hr_captures *captures);

// Whether the errno is worded as bionic never words it.
bool hr_message_is_from_glibc(const hr_captures *captures);
