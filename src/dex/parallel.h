// Spreads numbered tasks over the processors.
#pragma once

#include <stddef.h>

enum { HR_MAX_WORKERS = 8 };

// Calls `run` once for each task below `count`, lowest first, and returns when all are done. No two
// calls with the same `worker`, which is below HR_MAX_WORKERS, overlap.
void hr_run_tasks(size_t count, void (*run)(void *context, size_t task, size_t worker),
                  void *context);

// For gathering the tasks' messages, any of which may be NULL: keeps the first, and frees the rest.
void hr_keep_first(char **first, char *next);
