// pthreads CASE [pressed]: uses one part of the pthread API, and prints what a program could see.
// The output is the same with and without Headroom. With "pressed", a crowd first uses more
// addresses than there are, which only Headroom survives.
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>

#include "governor/cases.h"

#ifdef BIG_TLS
static __thread volatile char big_tls[600 << 10];
#endif

static bool pressed;
static crowd background;
static sem_t go, done;

static void *echo(void *argument) {
#ifdef BIG_TLS
  CHECK(big_tls[0] == 0 && big_tls[sizeof big_tls - 1] == 0);
  big_tls[0] = big_tls[sizeof big_tls - 1] = 1;
#endif
  return argument;
}

static void *wait_then_echo(void *argument) {
  await(&go);
  sem_post(&done);
  return argument;
}

static void *detach_self(void *argument) {
  CHECK(pthread_detach(pthread_self()) == 0);
  return wait_then_echo(argument);
}

static pthread_t start(const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, attributes, routine, argument) == 0);
  return thread;
}

// Whichever way a thread ends, its stack comes back: 60 that did not would show.
static void repeat_without_growth(void (*round)(void)) {
  uint64_t most = (uint64_t)mapped_bytes() + 110 * MB;
  for (int i = 0; i < 60; i++) round();
  for (int i = 0; i < 200 && mapped_bytes() > most; i++) usleep(10000), round();
  CHECK(mapped_bytes() <= most);
  CHECK(stats().threads <= background.count + 20);
}

static void join_round(void) { CHECK(on_thread(NULL, echo, &go) == &go); }
static void joined(void) { repeat_without_growth(join_round); }

static void finish(void) {
  sem_post(&go);
  await(&done);
}

static void detach_round(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  start(&attributes, wait_then_echo, NULL);
  finish();
  CHECK(pthread_detach(start(NULL, wait_then_echo, NULL)) == 0);
  finish();
  start(NULL, detach_self, NULL);
  finish();
  pthread_t late = start(NULL, wait_then_echo, NULL);
  finish();
  usleep(100);
  CHECK(pthread_detach(late) == 0);
}
static void detached(void) { repeat_without_growth(detach_round); }

static struct timespec from_now(clockid_t clock, time_t seconds) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_sec += seconds;
  return time;
}

static void timed_round(void) {
  void *result = NULL;
  struct timespec past = from_now(CLOCK_REALTIME, -1), later = from_now(CLOCK_REALTIME, 60);
  pthread_t thread = start(NULL, wait_then_echo, &go);
  CHECK(pthread_tryjoin_np(thread, &result) == EBUSY);
  CHECK(pthread_timedjoin_np(thread, &result, &past) == ETIMEDOUT);
  finish();
  CHECK(pthread_timedjoin_np(thread, &result, &later) == 0 && result == &go);
  thread = start(NULL, echo, &done);
  while (pthread_tryjoin_np(thread, &result) == EBUSY) sched_yield();
  CHECK(result == &done);
#ifdef __GLIBC__
  later = from_now(CLOCK_MONOTONIC, 60);
  CHECK(pthread_clockjoin_np(start(NULL, echo, &go), &result, CLOCK_MONOTONIC, &later) == 0);
  CHECK(result == &go);
#endif
}
static void timed_joins(void) { repeat_without_growth(timed_round); }

static void count(void *counter) { ++*(int *)counter; }

static pthread_t join_target;

static void *be_cancelled_in_join(void *counter) {
  pthread_cleanup_push(count, counter);
  sem_post(&done);
  pthread_join(join_target, NULL);
  pthread_cleanup_pop(0);
  return NULL;
}

static void *leave_by_exit(void *counter) {
  pthread_cleanup_push(count, counter);
  pthread_exit(&go);
  pthread_cleanup_pop(0);
}

static void cancel_round(void) {
  int cleanups = 0;
  void *result = NULL;
  join_target = start(NULL, wait_then_echo, NULL);
  pthread_t joiner = start(NULL, be_cancelled_in_join, &cleanups);
  await(&done);
  CHECK(pthread_cancel(joiner) == 0 && pthread_join(joiner, &result) == 0);
  CHECK(result == PTHREAD_CANCELED && cleanups == 1);
  CHECK(pthread_cancel(join_target) == 0 && pthread_join(join_target, &result) == 0);
  CHECK(result == PTHREAD_CANCELED);
  CHECK(on_thread(NULL, leave_by_exit, &cleanups) == &go && cleanups == 2);
}
static void cancelled(void) { repeat_without_growth(cancel_round); }

static void *spin_cancellably(void *spins) {
  // NOLINTNEXTLINE(cert-pos47-c): this is the case under test
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (volatile size_t i = (size_t)spins; i > 0; i--) continue;
  return NULL;
}

static void cancelled_while_exiting(void) {
  pthread_t endless = start(NULL, spin_cancellably, (void *)SIZE_MAX);
  usleep(20000); // so that this one is cancelled inside its loop
  CHECK(pthread_cancel(endless) == 0 && pthread_join(endless, NULL) == 0);
  for (size_t i = 0; i < 1500; i++) {
    pthread_t thread = start(NULL, spin_cancellably, (void *)(i % 100 * 100));
    for (volatile size_t wait = i % 47 * 500; wait > 0; wait--) continue;
    pthread_cancel(thread);
    CHECK(pthread_join(thread, NULL) == 0);
  }
}

static void *report_handle(void *handle) {
  *(pthread_t *)handle = pthread_self();
  return wait_then_echo(handle);
}

static void *create_into_shared_variable(void *unused) {
  static pthread_t shared;
  for (int i = 0; i < 300; i++) {
    volatile pthread_t own = 0;
    void *result = NULL;
    CHECK(pthread_create(&shared, NULL, report_handle, (void *)&own) == 0);
    while (own == 0) sched_yield();
    sem_post(&go);
    sem_post(&go); // one may go to the other creator's thread
    CHECK(pthread_join(own, &result) == 0 && result == &own);
  }
  return unused;
}

static void creators_share_a_handle_variable(void) {
  pthread_t other = start(NULL, create_into_shared_variable, NULL);
  create_into_shared_variable(NULL);
  CHECK(pthread_join(other, NULL) == 0 && stats().threads == background.count);
}

static pthread_key_t key;

// Uses its stack, and waits, after Headroom's own destructor has run.
static void destroy_three_times(void *rounds) {
  volatile char frame[40 << 10];
  memset((char *)frame, 7, sizeof frame);
  CHECK(on_thread(NULL, echo, &go) == &go && frame[0] == 7 && frame[sizeof frame - 1] == 7);
  if (++*(int *)rounds < 3) pthread_setspecific(key, rounds);
}

static void *set_key(void *rounds) { return (void *)(intptr_t)pthread_setspecific(key, rounds); }

static void tls_destructors(void) {
  int rounds = 0;
  CHECK(pthread_key_create(&key, destroy_three_times) == 0);
#ifdef __GLIBC__ // a second libc, from dlmopen, would share the low keys
  printf("first key %u\n", (unsigned)key);
#endif
  on_thread(NULL, set_key, &rounds);
  printf("destructor rounds %d\n", rounds);
}

static void *describe_self(void *unused) {
  pthread_attr_t attributes;
  void *base = NULL;
  size_t size = 0, guard = 0;
  int detach_state = 0;
  sigset_t blocked;
  cpu_set_t processors;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, &base, &size);
  pthread_attr_getguardsize(&attributes, &guard);
  pthread_attr_getdetachstate(&attributes, &detach_state);
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  sched_getaffinity(0, sizeof processors, &processors);
  size_t above_base = (size_t)((char *)&size - (char *)base);
  CHECK(above_base < size && (guard == 0 || room_below(&size) == above_base));
  printf("guard %zu, detached %d, blocks USR1 %d, processors %d, policy %ld\n", guard, detach_state,
         sigismember(&blocked, SIGUSR1), CPU_COUNT(&processors),
         syscall(SYS_sched_getscheduler, 0));
  if (!pressed) printf("size %zuK\n", size / (8 * KB) * 8);
  return unused;
}

static void attributes(void) {
  pthread_attr_t given;
  on_thread(NULL, describe_self, NULL);
  pthread_attr_init(&given);
  pthread_attr_setguardsize(&given, 128 * KB);
  on_thread(&given, describe_self, NULL);
  pthread_attr_setguardsize(&given, 0);
  pthread_attr_setinheritsched(&given, PTHREAD_EXPLICIT_SCHED);
  pthread_attr_setschedpolicy(&given, SCHED_OTHER);
#ifdef __GLIBC__
  cpu_set_t one;
  sigset_t blocked;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_attr_setaffinity_np(&given, sizeof one, &one);
  pthread_attr_setsigmask_np(&given, &blocked);
#endif
  on_thread(&given, describe_self, NULL);
  size_t size = 0;
  pthread_attr_getguardsize(&given, &size);
  CHECK(size == 0); // the caller's attributes are as it left them
  pthread_attr_setstacksize(&given, 768 * KB);
  on_thread(&given, describe_self, NULL);
  static char own[768 << 10] __attribute__((aligned(4096)));
  pthread_attr_setstack(&given, own, sizeof own);
  on_thread(&given, describe_self, NULL);
#ifdef __GLIBC__
  pthread_t never;
  pthread_attr_init(&given);
  CPU_ZERO(&one);
  CPU_SET(CPU_SETSIZE - 1, &one);
  pthread_attr_setaffinity_np(&given, sizeof one, &one);
  printf("on no processor: %d\n", pthread_create(&never, &given, echo, NULL));
#endif
}

static int negate(void *argument) { return -*(int *)argument; }

static int leave_with_7(void *unused) {
  (void)unused;
  sem_post(&done);
  thrd_exit(7);
}

static void c11_round(void) {
  thrd_t thread;
  int value = 42, result = 0;
  CHECK(thrd_create(&thread, negate, &value) == thrd_success);
  CHECK(thrd_join(thread, &result) == thrd_success && result == -42);
  CHECK(thrd_create(&thread, leave_with_7, NULL) == thrd_success);
  CHECK(thrd_join(thread, &result) == thrd_success && result == 7);
  CHECK(thrd_create(&thread, leave_with_7, NULL) == thrd_success && thrd_detach(thread) == 0);
  await(&done);
  await(&done);
}
static void c11_threads(void) { repeat_without_growth(c11_round); }

static volatile bool churning = true;

static void *churn(void *unused) {
  while (churning) join_round();
  return unused;
}

static void *fork_and_use_threads(void *other) {
  volatile char frame[8 << 10];
  memset((char *)frame, 9, sizeof frame);
  pid_t child = fork();
  if (child == 0) {
    alarm(20);
    for (int i = 0; i < 8; i++) join_round();
#ifdef __GLIBC__
    CHECK(pthread_join(*(pthread_t *)other, NULL) == 0); // as a static destructor would
#endif
    _exit(frame[0] == 9 && frame[sizeof frame - 1] == 9 ? 0 : 1);
  }
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
  return other;
}

static pthread_t stopped_for_fork;
static void stop_worker(void) {
  finish();
  CHECK(pthread_join(stopped_for_fork, NULL) == 0);
}
static void start_worker(void) { stopped_for_fork = start(NULL, wait_then_echo, NULL); }

static void forks(void) {
  pthread_t churners[] = {start(NULL, churn, NULL), start(NULL, churn, NULL)};
  for (int i = 0; i < 10; i++) {
    fork_and_use_threads(&churners[0]);
    on_thread(NULL, fork_and_use_threads, &churners[0]);
  }
#ifdef __GLIBC__ // musl holds its own thread locks around these handlers
  start_worker();
  pthread_atfork(stop_worker, start_worker, start_worker);
  on_thread(NULL, fork_and_use_threads, &churners[0]);
#else
  (void)stop_worker, (void)start_worker;
#endif
  churning = false;
  CHECK(pthread_join(churners[0], NULL) == 0 && pthread_join(churners[1], NULL) == 0);
}

static void *report_after_main(void *unused) {
  usleep(20000);
  for (int i = 0; i < 20; i++) join_round();
  crowd_dismiss(&background);
  puts("outlived the main thread");
  return unused;
}

static void main_exits_first(void) {
  start(NULL, report_after_main, NULL);
  pthread_exit(NULL);
}

static void *measure_depth(void *depth) {
  *(size_t *)depth = depth_to_overflow();
  return NULL;
}

static void depth(void) {
  size_t frames = 0;
  on_thread(NULL, measure_depth, &frames);
  CHECK(frames > 100);
  if (!pressed) printf("%zu frames\n", frames);
}

#ifdef __GLIBC__
static int (*run_on_stack)(void);

static void *load_and_run(void *unused) {
  void *library = dlopen(getenv("EXECUTABLE_STACK_LIBRARY"), RTLD_NOW);
  CHECK(library != NULL && (run_on_stack = dlsym(library, "run_on_stack")) != NULL);
  printf("loader %d\n", run_on_stack());
  return unused;
}

static void *wait_and_run(void *unused) {
  await(&go);
  printf("bystander %d\n", run_on_stack());
  return unused;
}

static void executable_stacks(void) {
  pthread_t earlier = start(NULL, wait_and_run, NULL), dead = start(NULL, wait_then_echo, NULL);
  CHECK(pthread_cancel(dead) == 0);
  pthread_t loader = start(NULL, load_and_run, NULL);
  CHECK(pthread_join(dead, NULL) == 0 && pthread_join(loader, NULL) == 0);
  sem_post(&go);
  CHECK(pthread_join(earlier, NULL) == 0);
  sem_post(&go);
  on_thread(NULL, wait_and_run, NULL);
}
#endif

static void locked_memory(void) {
  int error = pressed || mlockall(MCL_CURRENT | MCL_FUTURE) == 0 ? 0 : errno;
  pthread_t thread;
  for (int i = 0; i < 3 && error == 0; i++) {
    error = pthread_create(&thread, NULL, echo, NULL);
    CHECK(error != 0 || pthread_join(thread, NULL) == 0);
  }
  puts(error == 0 ? "ran" : "may not lock that much");
}

int main(int argc, char **argv) {
  static const test_case cases[] = {CASE(joined),
                                    CASE(detached),
                                    CASE(timed_joins),
                                    CASE(cancelled),
                                    CASE(cancelled_while_exiting),
                                    CASE(creators_share_a_handle_variable),
                                    CASE(tls_destructors),
                                    CASE(attributes),
                                    CASE(c11_threads),
                                    CASE(forks),
                                    CASE(main_exits_first),
                                    CASE(depth),
                                    CASE(locked_memory),
#ifdef __GLIBC__
                                    CASE(executable_stacks),
#endif
                                    {NULL, NULL}};
  CHECK(argc >= 2);
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
#ifndef __GLIBC__ // musl's own default is too small to trim
  pthread_attr_t large;
  pthread_attr_init(&large);
  pthread_attr_setstacksize(&large, 4 * MB);
  pthread_setattr_default_np(&large);
#endif
  pressed = argc > 2;
  if (pressed) {
    leave_room(160 * MB);
    CHECK(crowd_add(&background, 100, just_park) == 100 && stats().trims > 0);
  }
  return run_case(cases, argv[1]);
}
