// What to do about the limit that binds.
#pragma once

#include "base/text.h"
#include "inspect/thread_limits.h"

enum { HR_MOST_ADVICE = 8 };

typedef struct {
  char *text, *command; // the command may be NULL
} hr_remedy;

typedef struct {
  bool smaller_stacks_help;
  size_t count;
  hr_remedy remedies[HR_MOST_ADVICE];
} hr_diagnosis;

hr_diagnosis hr_doctor_advise(hr_snapshot *snapshot, const hr_limits *limits);
void hr_diagnosis_free(hr_diagnosis *diagnosis);
