// A governed thread from its start to the release of its stack.
//
// A stack is released only when pthread_create has returned and the thread has either been joined,
// or is detached and no longer known to the kernel.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "governor/thread.h"

// The functions in this group take the lock themselves.

// The creator calls one of these.
void hr_thread_created(hr_thread *thread, pthread_t handle);
void hr_thread_stillborn(hr_thread *thread, bool counted);
// The thread calls these. The first returns its start routine's argument; the second is the
// destructor of hr_governor.key.
void *hr_thread_begin(hr_thread *self);
void hr_thread_end(void *self);

// Names a thread across a call into libc, after which its handle may belong to another.
typedef struct {
  hr_thread *thread; // NULL if it is not governed
  unsigned serial;
  bool orphan; // it was lost in a fork, and libc must not be asked about it
} hr_ticket;

hr_ticket hr_thread_ticket(pthread_t handle);
void hr_thread_joined(hr_ticket ticket);
void hr_thread_detached(hr_ticket ticket);

// The rest need the lock held.

// The ticket's thread, or NULL if it has been released.
hr_thread *hr_ticket_thread(hr_ticket ticket);
// Releases the stacks of detached threads that are gone, with a bounded number of misses.
void hr_reap_some(void);
// Unmaps all stack that no thread can use. Returns the bytes freed.
size_t hr_release_unused_stacks(void);
// The same for threads that were never joined or were lost in a fork, whose stacks a program might
// still read. It does nothing unless they add up to `least` bytes.
size_t hr_release_lost_stacks(uint64_t least);
// In the child of a fork, after hr_threads_rebuild(): every thread but `self` is gone.
void hr_threads_orphan(hr_thread *self);
