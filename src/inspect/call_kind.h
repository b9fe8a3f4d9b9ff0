// What a blocked system call waits for, on each processor.
#pragma once

#include "inspect/word.h"

typedef enum {
  HR_CALL_OTHER,
  HR_CALL_IO,
  HR_CALL_FUTEX,
  HR_CALL_FUTEX_TIME64,
  HR_CALL_NANOSLEEP,
  HR_CALL_CLOCK_NANOSLEEP,
  HR_CALL_CLOCK_NANOSLEEP_TIME64,
  HR_CALL_RESUMED, // restart_syscall, which hides the call that it resumes
} hr_call_kind;

// For a process with words of `word_size` bytes on this kind of processor.
hr_call_kind hr_call_kind_of(hr_word number, unsigned word_size);

// The same from the kernel function that a thread sleeps in (its wchan), where that is all there
// is.
hr_call_kind hr_call_kind_by_function(const char *function);
