// The runtimes whose threads need care, and how to know them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "os/object.h"

typedef struct {
  const char *runtime;
  const char *file;    // known by a glob on the file's name,
  const char *mention; // by a name in its dynamic string table,
  const char *note;    // or by the owner of an ELF note
  bool keep;           // it assumes a stack size, so its threads are left alone
  bool owns_guard;     // it protects pages at the bounds it was told: no rule may move those
  size_t floor;        // a span at which its own overflow check still comes first
} hr_builtin_rule;

// The first row that describes `object`, or NULL.
const hr_builtin_rule *hr_builtin_rule_for(const hr_object *object);

// Whether a signal handler belongs to a runtime whose handlers need next to no stack. It allocates
// nothing.
bool hr_builtin_handler_is_shallow(uintptr_t handler);
