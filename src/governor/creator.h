// The code that creates a thread: its library, and what that implies.
#pragma once

#include <stdint.h>

#include "governor/builtin_rules.h"
#include "governor/runtime.h"
#include "os/object.h"

typedef struct {
  uintptr_t site, start;                   // pthread_create's caller, and the start routine
  uint32_t site_offset, start_offset;      // in their files, and so the same in every run
  char library[HR_OBJECT_NAME_SIZE];       // of the site; empty for code that is in no file
  char start_library[HR_OBJECT_NAME_SIZE]; // of the start routine
  const hr_builtin_rule *builtin;          // for either of those, or else the program; or NULL
  const hr_runtime *runtime;               // or NULL
} hr_creator;

// Looks it up, through a cache. The caller does not hold the governor's lock.
void hr_creator_find(uintptr_t site, uintptr_t start, hr_creator *creator);

// Forgets the cache, which may be half written in the child of a fork.
void hr_creators_forget(void);
