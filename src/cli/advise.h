// The parts of `headroom advise`: reading profiles, planning sizes, and printing the plan.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "governor/profile_format.h"
#include "governor/rules.h"

// Many profiles as one.
typedef struct {
  void *families; // a tsearch tree of hr_fact
  size_t family_count;
  hr_fact heap;
  size_t profiles, damaged_lines;
  size_t backed_off, disabled; // profiles
} hr_fleet;

typedef enum {
  HR_ADVICE_SHRINK,
  HR_ADVICE_OVERFLOWED,
  HR_ADVICE_NEEDS_ALL,
  HR_ADVICE_OWN_SIZE, // its creator or its runtime chose it
  HR_ADVICE_UNMEASURED,
} hr_advice_verdict;

// The families that one rule matches.
typedef struct {
  char pattern[HR_PROFILE_PATTERN_SIZE];
  hr_fact fact;
  hr_advice_verdict verdict;
  uint32_t recommended_kb, next_kb; // both the full size unless it may shrink
  uint64_t saved_bytes;
  bool storms;
} hr_advice_row;

typedef enum { HR_STEP_MEASURE, HR_STEP_HOLD, HR_STEP_SHRINK, HR_STEP_DONE } hr_advice_step;

typedef struct {
  const hr_fleet *fleet;
  hr_advice_row *rows; // the largest saving first
  size_t count;
  const hr_advice_row *rules[HR_MOST_RULES]; // in the order that they must be given
  size_t rule_count;
  uint64_t saved_bytes;   // by those rules
  uint32_t heap_floor_mb; // 0 without a heap
  hr_advice_step step;
} hr_advice;

// `fleet` must outlive the result. Free its rows.
hr_advice hr_advice_plan(const hr_fleet *fleet);

void hr_advice_print_text(const hr_advice *advice);
void hr_advice_print_json(const hr_advice *advice);
