// A thread dump: its families, and who waits for whom.
#pragma once

#include "explain/quote.h"
#include "inspect/wait_graph.h"

typedef struct {
  char *name;
  uint64_t id;       // ART's own, by which it names owners; 0 elsewhere
  uint64_t owner_id; // of the lock that it waits for, where the dump says; or 0
  char *owner_name;  // the same, in HotSpot's account of a deadlock; or NULL
  uint64_t lock;     // the address of that lock, or 0
  hr_quote wait;     // the line that shows the wait; its text is NULL if there is none
} hr_dumped_thread;

typedef struct {
  uint64_t key;
  size_t thread;
} hr_thread_key;

typedef struct {
  char *name;
  size_t threads;
} hr_dumped_family;

typedef struct {
  hr_place place; // of the first thread
  bool from_java; // so it shows locks, which a list of native threads does not
  HR_LIST(hr_dumped_thread) threads;
  HR_LIST(hr_thread_key) held;        // each lock, and its owner
  HR_LIST(hr_dumped_thread) reported; // HotSpot's account of a deadlock

  // Filled in by hr_thread_dump_solve(). A report gives the families, and of its threads only those
  // that are deadlocked.
  size_t total;
  size_t managed;      // of those, the ones that ART knows
  hr_wait_node *nodes; // one for each thread
  size_t cycles;
  HR_LIST(hr_dumped_family) families; // largest first
} hr_thread_dump;

void hr_thread_dump_solve(hr_thread_dump *dump);

// Frees what the dump holds, and leaves it empty.
void hr_thread_dump_clear(hr_thread_dump *dump);

// The owner of the lock that thread number `index` waits for, or NULL.
const hr_dumped_thread *hr_thread_dump_owner(const hr_thread_dump *dump, size_t index);

typedef enum { HR_ROLE_FREE, HR_ROLE_IN_CYCLE, HR_ROLE_STUCK_BEHIND, HR_ROLE_WAITING } hr_wait_role;

// HR_ROLE_WAITING is for a thread whose chain of owners ends at one that can still run.
hr_wait_role hr_thread_dump_role(const hr_thread_dump *dump, size_t index);
