// System calls made without libc.
//
// Every function here leaves errno alone, allocates nothing, takes no lock, is no cancellation
// point and cannot be intercepted, so it is safe inside a failing call and in a signal handler.
// Those that return a long give a negated errno on failure.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

long hr_syscall6(long number, long a, long b, long c, long d, long e, long f);

// hr_syscall(SYS_x, up to six integers or pointers)
#define hr_syscall(...) HR_SYSCALL_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define HR_SYSCALL_(n, a, b, c, d, e, f, ...) \
  HR_SYSCALL_ENTRY(n, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#ifdef __thumb2__
// For the one ABI that has a limit on its size: most calls need not put three zeros on the stack.
long hr_syscall3(long number, long a, long b, long c);
#define HR_IS_ZERO(x) (__builtin_constant_p(x) && (x) == 0)
#define HR_SYSCALL_ENTRY(n, a, b, c, d, e, f)                                \
  (HR_IS_ZERO(d) && HR_IS_ZERO(e) && HR_IS_ZERO(f) ? hr_syscall3(n, a, b, c) \
                                                   : hr_syscall6(n, a, b, c, d, e, f))
#else
#define HR_SYSCALL_ENTRY hr_syscall6
#endif

static inline bool hr_sys_failed(long result) { return (unsigned long)result > -4096UL; }

// Opens for reading, close-on-exec.
long hr_sys_open(const char *path);
// Resumes after a signal.
long hr_sys_read(long fd, void *buffer, size_t size);
void hr_sys_close(long fd);
// Reads at most size - 1 bytes of a file and ends them with a NUL. Returns their number.
long hr_sys_read_file(const char *path, char *buffer, size_t size);

// Nanoseconds on the monotonic clock.
uint64_t hr_sys_now(void);
// The same, up to a few milliseconds behind. libc answers it without entering the kernel.
uint64_t hr_sys_coarse_now(void);
