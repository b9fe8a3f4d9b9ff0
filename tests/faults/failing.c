// Stands in for os/sys.c, and fails the system calls that Headroom makes for itself.
//
// FAULT="NAME FIRST LAST" fails those calls of that name, counted from 1. The first is noted on
// standard error as "failed NAME". Without FAULT, each call is noted as "called NAME".
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "os/sys.h"

// --wrap would miss the calls that sys.c makes itself.
static long perhaps_fail(long number, long a, long b, long c, long d, long e, long f);
#undef HR_SYSCALL_ENTRY
#define HR_SYSCALL_ENTRY perhaps_fail
#define hr_syscall6 enter_kernel
#include "os/sys.c" // NOLINT(bugprone-suspicious-include)
#undef hr_syscall6

enum { FUTEX_WAKE_PRIVATE = 129 };

typedef struct {
  long number;
  const char *name;
  int error;
} kind;

// EPERM stands for a seccomp filter, where the kernel itself has no reason to refuse.
#define KIND(name, error) \
  { SYS_##name, #name, error }
static const kind kinds[] = {
#ifdef SYS_mmap2
    {SYS_mmap2, "mmap", ENOMEM},
#else
    KIND(mmap, ENOMEM),
#endif
    KIND(mprotect, ENOMEM),
    KIND(munmap, ENOMEM),
    KIND(madvise, EAGAIN),
    KIND(mincore, EAGAIN),
    KIND(openat, EMFILE),
    KIND(read, EIO),
    KIND(write, ENOSPC),
    KIND(lseek, EPERM),
    KIND(close, EIO),
    KIND(flock, ENOLCK),
    KIND(ftruncate, EIO),
    KIND(fchmod, EROFS),
    KIND(renameat, ENOSPC),
    KIND(unlinkat, EROFS),
    KIND(mkdirat, ENOSPC),
    KIND(faccessat, EACCES),
    KIND(readlinkat, EACCES),
    KIND(getdents64, EIO),
    KIND(fcntl, EPERM),
    KIND(ppoll, ENOMEM),
    KIND(futex, EINTR),
    KIND(nanosleep, EINTR),
    KIND(getpid, EPERM),
    KIND(gettid, EPERM),
    KIND(clock_gettime, EPERM),
    KIND(prlimit64, EPERM),
    KIND(prctl, EPERM),
    KIND(process_vm_readv, EPERM),
    KIND(tgkill, EPERM),
    KIND(get_robust_list, EPERM),
    KIND(sigaltstack, ENOMEM),
    KIND(rt_sigprocmask, EPERM),
    KIND(rt_sigpending, EPERM),
    KIND(rt_sigtimedwait, EPERM),
    KIND(rt_sigaction, EPERM),
    KIND(rt_tgsigqueueinfo, EPERM),
};

static void note(const char *verb, const char *name) {
  char line[48];
  char *end = stpcpy(stpcpy(stpcpy(line, verb), name), "\n");
  enter_kernel(SYS_write, 2, (long)line, end - line, 0, 0, 0);
}

static bool is_due(const char *name) {
  static atomic_ulong calls;
  const char *fault = getenv("FAULT");
  size_t length = strlen(name);
  if (fault == NULL) note("called ", name);
  if (fault == NULL || strncmp(fault, name, length) != 0 || fault[length] != ' ') return false;
  char *rest = NULL;
  unsigned long call = ++calls, first = strtoul(fault + length, &rest, 10);
  if (call < first || call > strtoul(rest, NULL, 10)) return false;
  if (call == first) note("failed ", name);
  return true;
}

static bool is_spared(long number, long a, long b) {
  // No lock outlives a lost wake, and libc aborts if one of its own fails.
  if (number == SYS_futex) return b == FUTEX_WAKE_PRIVATE;
  // This puts back the mask that the same call has just changed, and there is no other way to.
  if (number == SYS_rt_sigprocmask) return a == SIG_SETMASK;
  return number == SYS_restart_syscall; // the rest of the program's own wait
}

static long perhaps_fail(long number, long a, long b, long c, long d, long e, long f) {
  if (is_spared(number, a, b)) return enter_kernel(number, a, b, c, d, e, f);
  const kind *found = kinds, *end = kinds + sizeof kinds / sizeof *kinds;
  while (found < end && found->number != number) found++;
  bool fails = is_due(found < end ? found->name : "unlisted");
  // Linux frees a descriptor even when close fails.
  long result = !fails || number == SYS_close ? enter_kernel(number, a, b, c, d, e, f) : 0;
  return fails ? -found->error : result;
}

long hr_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  return perhaps_fail(number, a, b, c, d, e, f);
}

// The few that go through libc. Each has at most three arguments, of a word each.
#define THROUGH_LIBC(name)                             \
  int __real_##name(long, long, long);                 \
  int __wrap_##name(long a, long b, long c) {          \
    if (!is_due(#name)) return __real_##name(a, b, c); \
    errno = EPERM;                                     \
    return -1;                                         \
  }
THROUGH_LIBC(sigaction)
THROUGH_LIBC(stat64)
THROUGH_LIBC(fstat64)
THROUGH_LIBC(lstat64)
THROUGH_LIBC(getrlimit)
THROUGH_LIBC(getrlimit64)
THROUGH_LIBC(getrusage)
THROUGH_LIBC(sysinfo)
