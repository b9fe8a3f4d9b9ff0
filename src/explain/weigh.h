// Tests each candidate cause against a process's sizes, counts and limits.
#pragma once

#include "explain/process.h"

// What failed, as far as the messages tell.
typedef struct {
  const hr_process *process;
  bool failed;         // false if no message tells of a failure, so that only a full limit counts
  bool of_thread;      // it was a thread's start
  bool on_android;     // where there is no ulimit -v, and no commit limit
  uint64_t request;    // bytes, or 0
  const hr_clue *size; // the VmSize in the failure's own line, or NULL
  int64_t seconds;
} hr_failure;

typedef enum { HR_RULED_OUT, HR_OPEN, HR_SUGGESTED, HR_CONFIRMED } hr_outcome;

typedef struct {
  const hr_quote *quotes[2]; // what it rests on; either may be NULL
  hr_outcome outcome;
  char reason[256]; // a sentence, or empty if there is nothing to show
  bool at_ceiling;  // what it confirms is the end of a 32-bit address space, and not a limit
} hr_weight;

hr_weight hr_weigh(const hr_failure *failure, hr_fault cause);
