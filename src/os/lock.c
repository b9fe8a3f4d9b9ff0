#include "os/lock.h"

#include <pthread.h>

#include "os/sys.h"

enum { FUTEX_WAIT_PRIVATE = 128, FUTEX_WAKE_PRIVATE = 129 }; // musl has no header for these
enum { FREE, HELD, CONTENDED };

void hr_futex_wait(atomic_int *word, int value, uint64_t nanoseconds) {
  long timeout[2] = {(long)(nanoseconds / HR_SECOND), (long)(nanoseconds % HR_SECOND)};
  hr_syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value,
             nanoseconds == HR_FOREVER ? NULL : timeout);
}

void hr_futex_wake(atomic_int *word, int waiters) {
  hr_syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, waiters);
}

void hr_sleep(uint64_t nanoseconds) {
  atomic_int never = 0;
  hr_futex_wait(&never, 0, nanoseconds);
}

static bool wait_for(hr_lock *lock, uint64_t nanoseconds) {
  uint64_t start = nanoseconds == HR_FOREVER ? 0 : hr_sys_now();
  while (atomic_exchange_explicit(&lock->word, CONTENDED, memory_order_acquire) != FREE) {
    uint64_t waited = nanoseconds == HR_FOREVER ? 0 : hr_sys_now() - start;
    if (waited >= nanoseconds) return false;
    hr_futex_wait(&lock->word, CONTENDED, nanoseconds - waited);
  }
  return true;
}

bool hr_lock_take(hr_lock *lock, uint64_t nanoseconds) {
  uintptr_t self = (uintptr_t)pthread_self();
  int expected = FREE;
  if (!atomic_compare_exchange_strong(&lock->word, &expected, HELD)) {
    if (nanoseconds == 0 || lock->owner == self || !wait_for(lock, nanoseconds)) return false;
  }
  atomic_store_explicit(&lock->owner, self, memory_order_relaxed);
  return true;
}

void hr_lock_release(hr_lock *lock) {
  atomic_store_explicit(&lock->owner, 0, memory_order_relaxed);
  if (atomic_exchange_explicit(&lock->word, FREE, memory_order_release) == CONTENDED) {
    hr_futex_wake(&lock->word, 1);
  }
}
