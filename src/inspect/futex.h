// The kernel's futex interface, whose header not every libc brings.
#pragma once

enum {
  HR_FUTEX_WAIT = 0,
  HR_FUTEX_LOCK_PI = 6,
  HR_FUTEX_WAIT_BITSET = 9,
  HR_FUTEX_LOCK_PI2 = 13,
  HR_FUTEX_COMMAND = 0x7f,
  HR_FUTEX_PRIVATE = 0x80,
  HR_FUTEX_REALTIME = 0x100,
};

// The word of a robust or priority-inheriting lock.
#define HR_FUTEX_WAITERS 0x80000000U
#define HR_FUTEX_TID 0x3fffffffU
