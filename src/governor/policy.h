// What may be done to a thread's stack, from its attributes, the options and the rules.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "governor/creator.h"
#include "governor/rules.h"

// What the creator asked for.
typedef struct {
  size_t span, guard; // as libc would map them
  bool explicit_size;
  bool untouchable; // its stack is the caller's own, or its runtime could not be verified
  bool of_runtime;  // the creator's runtime parks it and keeps its bounds
} hr_asked;

typedef struct {
  size_t span, guard; // in calm
  size_t floor;       // the least span that a rule allows
  bool elastic;       // it may be given less under pressure
  bool insisted;      // a rule says so, even for a thread that has read its bounds
  bool owned;         // the governor maps its stack
} hr_policy;

// `rule` may be NULL. It needs no lock.
hr_policy hr_policy_for(const hr_creator *creator, const hr_asked *asked, const hr_rule *rule);

// What to add to a size that was chosen with no thought of a large static TLS block.
size_t hr_policy_tls_allowance(void);
