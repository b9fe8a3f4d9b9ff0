// What a runtime that keeps its own record of stack bounds does for the governor.
//
// Its threads can be trimmed only while parked (park.h), and then bounds and guard move together.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "os/libc.h"
#include "os/object.h"

enum { HR_THREAD_NAME_SIZE = 128 };

typedef struct {
  bool explicit_size;             // the program chose the size, and not the runtime
  bool verified;                  // its bounds can be moved
  char name[HR_THREAD_NAME_SIZE]; // empty if it is not known yet
} hr_runtime_thread;

// In each operation, `argument` is what the thread's start routine is given.
typedef struct {
  size_t margin; // stack that a parked thread must keep below its stack pointer

  // These four run without the governor's lock.
  // Whether `library`, which holds a new thread's start routine, is this runtime.
  bool (*adopt)(const hr_object *library);
  // Describes a thread that it is about to create. False if it is a mere service thread.
  bool (*describe)(const hr_attributes *attributes, void *argument, hr_runtime_thread *thread);
  // The creating thread's stack, one frame a line, from malloc; or NULL.
  char *(*caller_stack)(void);
  // Runs on a new thread as it first names itself.
  void (*started)(void *argument);

  // These two run inside a failing call, on a parked thread that is kept from waking.
  // Whether it is in a state to be moved, and its record holds exactly `bounds`.
  bool (*holds)(void *argument, hr_bounds bounds);
  // Rewrites its record. False, with nothing changed, on failure.
  bool (*move)(void *argument, hr_bounds from, hr_bounds to, int access);
} hr_runtime;
