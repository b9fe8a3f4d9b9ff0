// The record of each governed thread, and its place in a family.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "governor/family.h"
#include "governor/list.h"
#include "governor/stack.h"

typedef enum {
  HR_THREAD_UNUSED,
  HR_THREAD_STARTING, // has not reached its start routine
  HR_THREAD_RUNNING,
  HR_THREAD_EXITED, // has begun to exit, and may still be on its stack
  HR_THREAD_ORPHAN, // belongs to the parent of a fork
} hr_thread_state;

// For high_water.c and the signal stacks.
typedef struct {
  union {
    uintptr_t top;               // of a stack that is not ours, as estimated at its start
    struct hr_signal_slab *slab; // where its signal stack is, if `slot` is set
  };
  uint32_t born_ms;
  atomic_uchar slot; // from 1; set after `slab`, for a signal handler to read
  bool wanted;       // a signal stack
  atomic_bool armed; // it has one
  atomic_bool given; // one of ours, at some time, which the program may have saved
  bool measured;     // for the last time
} hr_thread_watch;

typedef struct hr_thread {
  hr_link link; // first, so that a link is its thread
  struct hr_thread *next_in_bucket;
  hr_family *family;
  union {
    void *(*posix)(void *);
    int (*c11)(void *);
  } start;
  void *argument;
  pthread_t handle;
  pthread_t *wants_handle; // the creator's variable, until the handle is stored in it

  hr_stack stack;    // none, if libc or the caller mapped it
  size_t born_span;  // what it had at first
  size_t told_guard; // the guard that pthread_getattr_np reports

  uintptr_t parked_sp;
  atomic_uintptr_t parked_futex; // see board.h
  atomic_int parking;            // see park.h

  unsigned serial; // tells this use of the record from the next
  int tid;
  hr_thread_state state;
  hr_thread_watch watch;

  atomic_bool regrow_when_parked;
  atomic_bool ending; // its key's destructor has run once
  bool creating;      // pthread_create has not returned
  bool indexed;       // hr_thread_find() knows it
  bool detached, joined;
  bool named;
  bool told;    // it has read its bounds, and may have protected pages by them
  bool shown;   // the same, of any code but its runtime at its start
  bool pinned;  // those bounds must stay true
  bool resized; // its stack is not fit for the pool
} hr_thread;

typedef struct {
  size_t alive;
  size_t with_spare;  // alive, and holding spare addresses
  size_t shrunk;      // alive, with less than their family's full span
  uint64_t reclaimed; // the sum of those shortfalls
  uint64_t trimmed;   // the part of it that was unmapped from live stacks
} hr_thread_totals;

extern hr_thread_totals hr_threads;
// Since the start. It may be read without the lock.
extern atomic_size_t hr_threads_created;

typedef struct hr_thread_block {
  struct hr_thread_block *next;
  hr_thread *records;
  size_t used, capacity;
} hr_thread_block;

extern hr_thread_block *hr_thread_blocks; // the newest first; never unmapped

// The calling thread's record, or NULL. It needs no lock.
hr_thread *hr_thread_self(void);

// A zeroed record that is starting, or NULL if a block of them could not be mapped.
#define HR_THREAD_BLOCK_SIZE ((size_t)64 << 10)
hr_thread *hr_thread_new(void);
// Frees a record that is in no family's count, and has no stack.
void hr_thread_delete(hr_thread *thread);
// The record in use after `previous`, or the first if that is NULL. Ends with NULL.
hr_thread *hr_thread_next(hr_thread *previous);

// The first call also stores the handle for the creator. Its variable is never read, since another
// creator may share it.
void hr_thread_index(hr_thread *thread, pthread_t handle);
hr_thread *hr_thread_find(pthread_t handle);

// Counts a live thread in its family and in the totals, or no longer. A change to its stack or its
// family goes between the two.
void hr_thread_count(hr_thread *thread);
void hr_thread_uncount(hr_thread *thread);
// `family` may be NULL.
void hr_thread_set_family(hr_thread *thread, hr_family *family);

static inline bool hr_thread_alive(const hr_thread *thread) {
  return thread->state == HR_THREAD_STARTING || thread->state == HR_THREAD_RUNNING;
}

// The runtime that parks it and keeps its bounds, or NULL.
const hr_runtime *hr_thread_runtime(const hr_thread *thread);
// Its stack as pthread_getattr_np reports it, and what `told_guard` is at a given span.
hr_bounds hr_thread_bounds(const hr_thread *thread);
size_t hr_thread_guard_to_tell(const hr_thread *thread, size_t span);

// Rebuilds the index and the list of free records from the records alone, and zeroes the totals.
void hr_threads_rebuild(void);
