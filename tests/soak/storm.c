// A storm of native threads, which start, wait, recurse and end in every way that they can.
#include <alloca.h>
#include <limits.h>
#include <poll.h>

#include "soak.h"

enum { MOST_WORKERS = 1000, MOST_FRAMES = 30, FRAME = 1000 };
#define SIGNAL_STACK (32 * KB)
#define SHORT_OF_BOUNDS (24 * KB) // for a signal, and the wait

typedef struct {
  pthread_t thread;
  unsigned seed;
  bool joinable, cancellable, tiny;
} worker;

static atomic_int running;
static atomic_bool dismissed;
static __thread volatile unsigned own_mark;
static __thread volatile bool allocating;

static void wait_somehow(unsigned *seed, unsigned microseconds) {
  sem_t never;
  struct timespec until;
  switch (pick(seed, 3)) {
    case 0:
      usleep(microseconds);
      break;
    case 1:
      poll(NULL, 0, (int)microseconds / 1000);
      break;
    default:
      sem_init(&never, 0, 0);
      clock_gettime(CLOCK_REALTIME, &until);
      until.tv_nsec += (long)microseconds * 1000;
      until.tv_sec += until.tv_nsec / 1000000000;
      until.tv_nsec %= 1000000000;
      sem_timedwait(&never, &until);
  }
}

__attribute__((noinline)) static void descend(unsigned *seed, size_t frames) {
  volatile unsigned char frame[FRAME];
  memset((void *)frame, (int)frames, sizeof frame);
  if (frames == 0) {
    wait_somehow(seed, pick(seed, 3000));
  } else {
    descend(seed, frames - 1);
  }
  CHECK(frame[0] == (unsigned char)frames && frame[sizeof frame - 1] == frame[0]);
}

void recurse_and_wait(unsigned *seed) { descend(seed, pick(seed, MOST_FRAMES)); }

// Bounds that a thread has been told must hold, whatever happens while it waits.
static void use_told_bounds(unsigned *seed) {
  pthread_attr_t attributes;
  void *low = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  CHECK(pthread_attr_getstack(&attributes, &low, &size) == 0);
  pthread_attr_destroy(&attributes);
  wait_somehow(seed, 50000);
  size_t room = (size_t)((char *)&size - (char *)low);
  CHECK(room < size && room > SHORT_OF_BOUNDS);
  volatile char *deep = alloca(room - SHORT_OF_BOUNDS);
  deep[0] = 1;
  wait_somehow(seed, 5000);
  CHECK(deep[0] == 1);
}

static void overflow(void) {
  stack_t ours = {.ss_sp = malloc(SIGNAL_STACK), .ss_size = SIGNAL_STACK}, before;
  if (ours.ss_sp == NULL) return;
  sigjmp_buf escape;
  CHECK(sigaltstack(&ours, &before) == 0);
  overflow_escape = &escape;
  if (sigsetjmp(escape, 1) == 0) recurse();
  overflow_escape = NULL;
  CHECK(sigaltstack(&before, NULL) == 0);
  free(ours.ss_sp);
  counts.overflows++;
}

static void on_fault(int number) {
  if (overflow_escape != NULL) escape_overflow(number);
  signal(number, SIG_DFL);
}

static void on_poke(int number) {
  volatile char frame[4 * KB];
  frame[0] = frame[sizeof frame - 1] = (char)number;
}

void storm_prepare(void) {
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_poke, .sa_flags = SA_RESTART}, NULL);
  if (visit_java) return;
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
}

static void leave(void *unused) {
  (void)unused;
  CHECK(!allocating);
  running--;
}

// None of these calls is a cancellation point, and none needs much stack, rescued or not.
static void allocate_briefly(unsigned *seed) {
  size_t size = 32 * KB << pick(seed, 7);
  allocating = true;
  void *volatile block = malloc(size);
  void *range = reserve(size);
  free(block);
  if (range != NULL) CHECK(munmap(range, size) == 0);
  allocating = false;
}

// It can be cancelled only while it lingers.
static void linger(unsigned *seed) {
  while (!dismissed && pick(seed, 30) != 0) {
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    if (pick(seed, 50) == 0) allocate_briefly(seed);
    wait_somehow(seed, 20000 + pick(seed, 100000));
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    if (pick(seed, 4) == 0) recurse_and_wait(seed);
    if (pick(seed, 300) == 0) any_errand(seed);
  }
}

static void *work(void *argument, void (*finale)(unsigned *)) {
  unsigned seed = own_mark = (unsigned)(uintptr_t)argument;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  pthread_cleanup_push(leave, NULL);
  static const char *const names[] = {"worker-1", "worker-2", "kept-1", "sized-1"};
  if (pick(&seed, 8) == 0) pthread_setname_np(pthread_self(), names[pick(&seed, 4)]);
  linger(&seed);
  finale(&seed);
  CHECK(own_mark == (uintptr_t)argument);
  if (pick(&seed, 4) == 0) pthread_exit(argument);
  pthread_cleanup_pop(1);
  return argument;
}

// A signal's frames would not fit in the little that ART keeps for throwing.
static void dive(unsigned *seed) {
  sigset_t pokes;
  sigemptyset(&pokes);
  sigaddset(&pokes, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &pokes, NULL);
  if (visit_java) {
    visit_java(*seed);
  } else {
    overflow();
  }
}

// A routine is a family, and what one member shows of its depth holds for them all.
static void *plain_worker(void *seed) { return work(seed, recurse_and_wait); }
static void *bounded_worker(void *seed) { return work(seed, use_told_bounds); }
static void *diving_worker(void *seed) { return work(seed, dive); }

// It has the least stack that libc allows.
static void *tiny_worker(void *argument) {
  unsigned seed = (unsigned)(uintptr_t)argument;
  for (unsigned left = pick(&seed, 8); left > 0; left--) {
    usleep(pick(&seed, 20000));
    allocate_briefly(&seed);
  }
  running--;
  return argument;
}

static bool start(worker *one, unsigned *seed) {
  unsigned kind = pick(seed, 60);
  *one = (worker){.seed = (unsigned)rand_r(seed), .joinable = pick(seed, 3) != 0};
  one->tiny = kind == 4;
  one->cancellable = !one->tiny && pick(seed, 8) == 0;
  // glibc's pthread_detach can read a thread's block after the thread has unmapped it, on a stack
  // of glibc's own.
  bool born_detached = !one->joinable && (pick(seed, 2) || kind == 0 || one->tiny);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (born_detached) pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  if (kind == 0) pthread_attr_setstacksize(&attributes, 192 * KB);
  if (kind == 1) pthread_attr_setguardsize(&attributes, 20 * KB);
  if (one->tiny) pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
  running++;
  int error = pthread_create(&one->thread, &attributes,
                             kind == 2   ? bounded_worker
                             : kind == 3 ? diving_worker
                             : one->tiny ? tiny_worker
                                         : plain_worker,
                             (void *)(uintptr_t)one->seed);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    CHECK(error == EAGAIN);
    running--;
    return false;
  }
  if (!one->joinable && !born_detached) CHECK(pthread_detach(one->thread) == 0);
  counts.threads++;
  return true;
}

static void check_result(worker *one, void *result) {
  CHECK((uintptr_t)result == one->seed || (one->cancellable && result == PTHREAD_CANCELED));
  one->joinable = false;
}

static void disturb(worker *one, unsigned *seed) {
  void *result = NULL;
  if (!one->joinable) return;
  if (one->cancellable) pthread_cancel(one->thread);
  if (!one->tiny && pick(seed, 2)) pthread_kill(one->thread, SIGUSR2);
  if (pick(seed, 16) == 0) pthread_setname_np(one->thread, pick(seed, 2) ? "sized-2" : "worker-3");
  if (pick(seed, 2) && pthread_tryjoin_np(one->thread, &result) == 0) check_result(one, result);
}

void storm(unsigned *seed, unsigned most) {
  static worker workers[MOST_WORKERS];
  CHECK(most <= MOST_WORKERS);
  size_t count = 0;
  dismissed = false;
  for (unsigned tries = 0; tries < most && !round_over; tries++) {
    count += start(&workers[count], seed);
    if (count > 0) disturb(&workers[pick(seed, count)], seed);
  }
  usleep(pick(seed, 100000));
  dismissed = true;
  for (worker *one = workers; one < workers + count; one++) {
    void *result = NULL;
    if (!one->joinable) continue;
    CHECK(pthread_join(one->thread, &result) == 0);
    check_result(one, result);
  }
  while (running > 0) usleep(1000);
}
