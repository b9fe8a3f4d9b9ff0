// The wrappers of the calls that create, name, park and end threads.
#include <errno.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "art/art.h"
#include "art/heap.h"
#include "art/worker.h"
#include "governor/board.h"
#include "governor/create.h"
#include "governor/lifecycle.h"
#include "governor/naming.h"
#include "governor/park.h"
#include "governor/start.h"
#include "hook/got/nesting.h"
#include "hook/wrappers.h"

// C11's results, which glibc, musl and bionic number alike.
enum { THRD_SUCCESS = 0, THRD_ERROR = 2, THRD_NOMEM = 3 };
enum { FUTEX_COMMAND = 127, FUTEX_WAIT = 0 };

static int create(hr_creation creation) {
#ifdef HR_PRELOAD
  if (creation.start == hr_worker_main) return HR_NOT_GOVERNED;
  hr_governor_start(&hr_art); // another library's constructor may run before ours
  creation.create = HR_NEXT(pthread_create);
  return hr_create(&creation);
#else
  if (!hr_nesting_enter()) return HR_NOT_GOVERNED;
  int error = hr_create(&creation);
  hr_nesting_leave();
  return error;
#endif
}

int HR_WRAPPER(pthread_create, pthread_t *handle, const pthread_attr_t *attributes,
               void *(*start)(void *), void *argument) {
  int error = create(
      (hr_creation){HR_NEXT(pthread_create), HR_CALLER, handle, attributes, start, NULL, argument});
  return error == HR_NOT_GOVERNED ? HR_NEXT(pthread_create)(handle, attributes, start, argument)
                                  : error;
}

int HR_WRAPPER(thrd_create, pthread_t *handle, int (*start)(void *), void *argument) {
  int error =
      create((hr_creation){hr_next.pthread_create, HR_CALLER, handle, NULL, NULL, start, argument});
  if (error == HR_NOT_GOVERNED) return HR_NEXT(thrd_create)(handle, start, argument);
#if !defined(__GLIBC__) && !defined(__ANDROID__)
  if (error == EAGAIN) return THRD_NOMEM;
#endif
  return error == 0 ? THRD_SUCCESS : error == ENOMEM ? THRD_NOMEM : THRD_ERROR;
}

// glibc treats its own threads as finished in the child of a fork, so that a join returns at once.
// For a thread on a supplied stack it would wait for ever.
#define JOIN(name, handle, result, ...)                                         \
  hr_ticket ticket = hr_thread_ticket(handle);                                  \
  if (ticket.orphan && (result) != NULL) *(result) = 0;                         \
  int error = ticket.orphan ? 0 : HR_NEXT(name)(handle, result, ##__VA_ARGS__); \
  if (error == 0) hr_thread_joined(ticket);                                     \
  return error

int HR_WRAPPER(pthread_join, pthread_t handle, void **result) {
  JOIN(pthread_join, handle, result);
}

int HR_WRAPPER(thrd_join, pthread_t handle, int *result) { JOIN(thrd_join, handle, result); }

#if !defined(__ANDROID__)
int HR_WRAPPER(pthread_tryjoin_np, pthread_t handle, void **result) {
  JOIN(pthread_tryjoin_np, handle, result);
}

int HR_WRAPPER(pthread_timedjoin_np, pthread_t handle, void **result,
               const struct timespec *until) {
  JOIN(pthread_timedjoin_np, handle, result, until);
}
#endif

#if defined(__GLIBC__)
int HR_WRAPPER(pthread_clockjoin_np, pthread_t handle, void **result, clockid_t clock,
               const struct timespec *until) {
  JOIN(pthread_clockjoin_np, handle, result, clock, until);
}
#endif

#if defined(__GLIBC__) && __SIZEOF_LONG__ == 4
int HR_WRAPPER(__pthread_timedjoin_np64, pthread_t handle, void **result, const void *until) {
  JOIN(__pthread_timedjoin_np64, handle, result, until);
}

int HR_WRAPPER(__pthread_clockjoin_np64, pthread_t handle, void **result, clockid_t clock,
               const void *until) {
  JOIN(__pthread_clockjoin_np64, handle, result, clock, until);
}
#endif

static int detach(int (*next)(pthread_t), pthread_t handle) {
  hr_ticket ticket = hr_thread_ticket(handle);
  int error = ticket.orphan ? 0 : next(handle);
  if (error == 0) hr_thread_detached(ticket);
  return error;
}

int HR_WRAPPER(pthread_detach, pthread_t handle) { return detach(HR_NEXT(pthread_detach), handle); }

int HR_WRAPPER(thrd_detach, pthread_t handle) { return detach(HR_NEXT(thrd_detach), handle); }

int HR_WRAPPER(pthread_getattr_np, pthread_t handle, pthread_attr_t *attributes) {
  int error = HR_NEXT(pthread_getattr_np)(handle, attributes);
  hr_bounds bounds;
  if (error == 0 && hr_thread_tell_bounds(handle, HR_CALLER, &bounds)) {
    hr_attributes_set_bounds(attributes, bounds);
  }
  return error;
}

int HR_WRAPPER(pthread_setname_np, pthread_t handle, const char *name) {
  int error = HR_NEXT(pthread_setname_np)(handle, name);
  if (error == 0) hr_thread_named(handle, name);
  return error;
}

// Like libc, these two read as many arguments as the kernel takes, however many were passed.
static void read_arguments(va_list list, long *arguments, int count) {
  for (int i = 0; i < count; i++) arguments[i] = va_arg(list, long);
}

int HR_WRAPPER(prctl, int option, ...) {
  long a[4];
  va_list list;
  va_start(list, option);
  read_arguments(list, a, 4);
  va_end(list);
  int result = HR_NEXT(prctl)(option, a[0], a[1], a[2], a[3]);
  char name[16] = ""; // the caller's need not end in a NUL
  if (result == 0 && option == PR_SET_NAME && HR_NEXT(prctl)(PR_GET_NAME, name, 0, 0, 0) == 0) {
    hr_thread_named(pthread_self(), name);
  }
  return result;
}

// ART waits through this function, for locks, conditions and parks alike.
long HR_WRAPPER(syscall, long number, ...) {
  long a[6];
  va_list list;
  va_start(list, number);
  read_arguments(list, a, 6);
  va_end(list);
  hr_heap_sample();
  bool waits =
      number == SYS_futex && (a[1] & FUTEX_COMMAND) == FUTEX_WAIT && hr_art_contains(HR_CALLER);
  hr_thread *parked = waits ? hr_park() : NULL;
  atomic_uintptr_t *published = waits ? hr_board_begin_wait(parked, (uintptr_t)a[0]) : NULL;
  long result = HR_NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
  hr_board_end_wait(published);
  if (parked != NULL) hr_unpark(parked);
  return result;
}
