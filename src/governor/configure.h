// Replaces all the options at once.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *name, *value;
} hr_setting;

// Sets the options that are named, and gives the others their defaults. If a setting is bad,
// nothing changes, and `problem` is given a sentence that says why. The caller does not hold the
// lock.
bool hr_configure(const hr_setting *settings, size_t count, char *problem, size_t size);
