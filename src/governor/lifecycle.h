// A governed thread from its start to its exit, and its join or detach.
//
// These take the lock themselves.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "governor/thread.h"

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

// With the lock held: the ticket's thread, or NULL if it has been released.
hr_thread *hr_ticket_thread(hr_ticket ticket);
