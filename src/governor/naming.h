// What a running thread is called, and what it is told about its stack. Both take the lock.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "os/libc.h"

// A thread has been given a name, which may bring it under a rule.
void hr_thread_named(pthread_t handle, const char *name);

// Code at `caller` asks for a thread's bounds, and is taken to remember them. False if libc's
// answer stands.
bool hr_thread_tell_bounds(pthread_t handle, uintptr_t caller, hr_bounds *bounds);
