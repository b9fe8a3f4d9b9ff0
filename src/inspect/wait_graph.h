// Deadlocks among threads that each wait for at most one other.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HR_WAIT_NONE = -1 };

typedef struct {
  int32_t waits_for; // given: the index of the lock's owner; any other value means nobody
  int32_t cycle;     // found: the cycle that this thread is in or stuck behind, or HR_WAIT_NONE
  bool in_cycle;     // found: it is a member of that cycle, and not merely stuck behind it
  bool leads_cycle;  // found: it is that cycle's first member; `waits_for` leads through the rest
} hr_wait_node;

// Fills in the found fields, and returns the number of cycles, which are numbered from 0. A thread
// that waits for itself is a cycle of one. Takes linear time, and no memory. `count` is at most
// INT32_MAX - 2.
size_t hr_wait_graph_solve(hr_wait_node *nodes, size_t count);
