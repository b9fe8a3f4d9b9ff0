// Where an art::Thread keeps its stack bounds: learned by value, then matched exactly.
//
// In every version the fields come in this order, with others between the first three:
// stack_end, jni_env, opeer, jpeer, stack_begin, stack_size.
#pragma once

#include <stdbool.h>

#include "os/libc.h"

// Looks for the fields in the calling Java thread's own art::Thread. Two threads must each give
// one match, and the same one.
void hr_art_layout_learn(void *thread);

// Call this before each Java thread is created. Returns whether the layout is known, after a short
// wait if the threads that will tell are already starting.
bool hr_art_layout_await(void);

// Why the layout cannot be known, or NULL.
const char *hr_art_layout_failure(void);

// The rest need a known layout.

// The global reference to the java.lang.Thread, in a thread that has not started.
void *hr_art_peer(void *thread);

// As `holds` and `move` in governor/runtime.h.
bool hr_art_bounds_hold(void *thread, hr_bounds bounds);
bool hr_art_bounds_move(void *thread, hr_bounds from, hr_bounds to, int access);
