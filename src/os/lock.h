// Futex waits, and a lock built on them that needs no libc.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define HR_MILLISECOND UINT64_C(1000000)
#define HR_SECOND UINT64_C(1000000000)
#define HR_FOREVER UINT64_MAX

// Sleeps while *word is `value`, for at most `nanoseconds`. It may return early.
void hr_futex_wait(atomic_int *word, int value, uint64_t nanoseconds);
void hr_futex_wake(atomic_int *word, int waiters);
// Unlike nanosleep, this is no cancellation point. A signal may end it early.
void hr_sleep(uint64_t nanoseconds);

// All zeroes is a free lock.
typedef struct {
  atomic_int word;
  atomic_uintptr_t owner;
} hr_lock;

// False if the time runs out, or at once if this thread holds the lock, as it may in a signal
// handler.
bool hr_lock_take(hr_lock *lock, uint64_t nanoseconds);
void hr_lock_release(hr_lock *lock);
