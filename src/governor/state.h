// The governor's one lock, and the state that its parts share.
//
// The lock is a leaf: its holder makes raw system calls and nothing else, so it may be taken
// whatever the caller holds. Functions in src/governor need it held unless they say otherwise.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "governor/runtime.h"
#include "os/lock.h"

typedef struct {
  hr_lock lock;
  atomic_bool active;       // new calls are governed
  atomic_bool pressure;     // see pressure.h
  atomic_bool follow_frees; // a free may end pressure, or let a stack regrow
  atomic_int pid;
  pthread_key_t key; // each governed thread's hr_thread
  const hr_runtime *runtime;
  size_t top_overhead; // what libc takes of each stack, for static TLS and its thread block
} hr_governor_state;

extern hr_governor_state hr_governor __attribute__((visibility("hidden")));

// Takes the lock, for a pthread call.
void hr_enter(void);
// Takes the lock for a memory call, which may come from a signal handler, from a child of vfork,
// or from a thread that has stopped all others. False if it cannot be had in time.
bool hr_try_enter(uint64_t nanoseconds);
void hr_leave(void);
