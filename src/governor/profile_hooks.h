// Where the rest of the governor meets its memory: high-water marks, overflows, the profile and the
// switch. In calm, with no profile named, each of these returns at once.
#pragma once

#include "governor/thread.h"

// What a starting thread must know of its record, which others may change once the lock is free.
typedef struct {
  bool can_save, shrunk;
} hr_newborn;

// These three need the lock.
hr_newborn hr_learn_thread_beginning(hr_thread *self);
void hr_learn_trimmed(hr_thread *thread);
void hr_learn_released(hr_thread *thread);

// The rest take it themselves, and keep errno.

// At the start, and whenever options have been set.
void hr_learn_options_changed(void);

// A thread calls these on itself.
void hr_learn_thread_began(hr_thread *self, hr_newborn newborn);
// False if it is known to have touched no page that needs giving back.
bool hr_learn_thread_ending(hr_thread *self);

// Begins to watch the threads that have been trimmed. It waits until their trims have served.
void hr_learn_watch_trimmed(void);

// Headroom has taken something from the program, so from now on it measures, and watches for
// crashes.
void hr_learn_acted(void);

// Saves the profile if there is news, unless that was done a moment ago.
void hr_learn_save_if_due(void);

// The managed heap is out of memory, or about to be.
void hr_learn_heap_exhausted(void);
