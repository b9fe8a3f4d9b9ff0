// Creates a governed thread.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef int hr_create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

typedef struct {
  hr_create_function *create; // libc's
  uintptr_t site;             // the caller's return address
  pthread_t *handle;
  const pthread_attr_t *attributes;
  void *(*start)(void *);
  int (*c11_start)(void *); // in place of `start`, for thrd_create
  void *argument;
} hr_creation;

// Returns as pthread_create does, or HR_NOT_GOVERNED if the caller should ask libc itself. The
// caller does not hold the lock.
enum { HR_NOT_GOVERNED = -1 };
int hr_create(const hr_creation *creation);
