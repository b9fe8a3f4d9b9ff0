#include "faults/budget.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "os/pages.h"
#include "os/sys.h"

// Always relaxed, or TSan would take it for synchronisation and overlook races.
static atomic_size_t used;

static void refund(size_t size) { atomic_fetch_sub_explicit(&used, size, memory_order_relaxed); }

static bool spend(size_t size) {
  bool fits = atomic_fetch_add_explicit(&used, size, memory_order_relaxed) + size <= BUDGET;
  if (!fits) refund(size);
  return fits;
}

void *budget_map(void *address, size_t size, int access, int flags, int fd, off_t offset) {
  if (spend(size)) return mmap(address, size, access, flags, fd, offset);
  errno = ENOMEM;
  return MAP_FAILED;
}

int budget_unmap(void *start, size_t size) {
  refund(size);
  return munmap(start, size);
}

long __real_hr_syscall6(long number, long a, long b, long c, long d, long e, long f);

// Mappings go through TSan's interceptors, or it would take a range's next user for its last.
long __wrap_hr_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  if (number != SYS_mmap && number != SYS_munmap)
    return __real_hr_syscall6(number, a, b, c, d, e, f);
  int saved_errno = errno;
  long result = number == SYS_mmap
                    ? (long)budget_map((void *)a, (size_t)b, (int)c, (int)d, (int)e, f)
                    : budget_unmap((void *)a, (size_t)b);
  if (result == -1) result = -errno;
  errno = saved_errno;
  return result;
}

hr_space __wrap_hr_space_bounds(void) { return (hr_space){.size = BUDGET, .limited = true}; }

bool __wrap_hr_space_measure(hr_space *space) {
  size_t now = atomic_load_explicit(&used, memory_order_relaxed);
  *space = __wrap_hr_space_bounds();
  space->room = now < BUDGET ? BUDGET - now : 0;
  return true;
}
