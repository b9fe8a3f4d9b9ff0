// Threads that wait in known ways: `waiters SCENE [ARGUMENTS]`.
#include <poll.h>
#include <semaphore.h>
#include <time.h>

#include "inspect/subject.h"

enum { MOST_LOCKS = 16, KB = 1024, SMALL_STACK = 128 * KB, HOUR = 3600 };

static pthread_mutex_t locks[MOST_LOCKS];
static pthread_barrier_t all_hold;
static long members;
static int with_timeout;

static struct timespec in_an_hour(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_sec += HOUR;
  return time;
}

static void make_locks(const char *type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  if (strstr(type, "recursive")) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  if (strstr(type, "errorcheck")) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
#ifdef __GLIBC__
  if (strstr(type, "adaptive")) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
  if (strstr(type, "ceiling")) pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_PROTECT);
#endif
  if (strstr(type, "robust")) pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  if (strstr(type, "shared")) pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  if (strstr(type, "inherit")) pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
  with_timeout = strstr(type, "timed") != NULL;
  for (int i = 0; i < MOST_LOCKS; i++) pthread_mutex_init(&locks[i], &attributes);
}

static void *member(void *argument) {
  long index = (long)argument;
  set_name("member-%ld", index);
  pthread_mutex_lock(&locks[index]);
  pthread_barrier_wait(&all_hold);
  if (index == 0) usleep(10000); // the kernel may refuse two who close an inheriting cycle at once
  struct timespec deadline = in_an_hour(CLOCK_REALTIME);
  pthread_mutex_t *next = &locks[(index + 1) % members];
  with_timeout ? pthread_mutex_timedlock(next, &deadline) : pthread_mutex_lock(next);
  abort();
}

// The first holds a lock of its own, for which the second waits; the others wait for a member.
static void *bystander(void *argument) {
  long index = (long)argument;
  set_name("bystander-%ld", index);
  if (index == 0) pthread_mutex_lock(&locks[members]);
  pthread_barrier_wait(&all_hold);
  pthread_mutex_lock(&locks[index == 1 ? members : 0]);
  abort();
}

// cycle TYPE MEMBERS BYSTANDERS
static void cycle(char **arguments) {
  make_locks(arguments[0]);
  members = number(arguments[1]);
  long bystanders = number(arguments[2]);
  pthread_barrier_init(&all_hold, NULL, (unsigned)(members + bystanders));
  for (long i = 0; i < members; i++) start(member, i, SMALL_STACK);
  for (long i = 0; i < bystanders; i++) start(bystander, i, SMALL_STACK);
}

// Takes locks in one order only, so that it never deadlocks. Yet a thread that waits for lock 2
// may hold lock 1 a moment later, while the owner of lock 2 has come round to wait for lock 1.
static _Noreturn void *server(void *argument) {
  unsigned seed = (unsigned)(long)argument;
  set_name("server-%ld", (long)argument);
  for (;;) {
    int first = rand_r(&seed) % 3, second = first + 1 + rand_r(&seed) % (3 - first);
    pthread_mutex_lock(&locks[first]);
    if (rand_r(&seed) % 2) pthread_mutex_unlock(&locks[first]), first = -1;
    pthread_mutex_lock(&locks[second]);
    usleep(20);
    pthread_mutex_unlock(&locks[second]);
    if (first >= 0) pthread_mutex_unlock(&locks[first]);
  }
}

static void *wants_lock(void *argument) {
  set_name("wants-%ld", (long)argument);
  pthread_mutex_lock(&locks[0]);
  abort();
}

static void *joins_under_lock(void *argument) {
  set_name("joiner", (long)argument);
  pthread_mutex_lock(&locks[0]);
  pthread_join(start(wants_lock, 0, SMALL_STACK), NULL);
  abort();
}

static void *exits_with_lock(void *argument) {
  pthread_mutex_lock(&locks[0]);
  return argument;
}

static __attribute__((noinline)) void touch_stack(void) {
  volatile char frame[300 * KB];
  for (size_t i = 0; i < sizeof frame; i += KB) frame[i] = 1;
}

static const char *const acts[] = {"spins", "sleeps", "naps", "reads", "polls",
                                   "waits", "sem",    "deep", "pauses"};

static void *act(void *argument) {
  const char *name = acts[(long)argument];
  struct timespec deadline = in_an_hour(CLOCK_MONOTONIC);
  int ends[2];
  sem_t semaphore;
  set_name(name, 0);
  if (pipe(ends) != 0 || sem_init(&semaphore, 0, 0) != 0) abort();
  while (strcmp(name, "spins") == 0) continue;
  if (strcmp(name, "sleeps") == 0) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
  if (strcmp(name, "naps") == 0) sleep(HOUR);
  if (strcmp(name, "reads") == 0 && read(ends[0], ends, 1) < 0) abort();
  if (strcmp(name, "polls") == 0) poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1);
  if (strcmp(name, "sem") == 0) sem_wait(&semaphore);
  if (strcmp(name, "deep") == 0) touch_stack();
  if (strcmp(name, "pauses") == 0) pause();
  return park();
}

static void *named(void *name) {
  prctl(PR_SET_NAME, name, 0, 0, 0);
  return park();
}

static void *numbered(void *index) {
  set_name("pool-%ld-thread-1", (long)index);
  return park();
}

static void *outlives_main(void *argument) {
  for (;;) tell_and_wait("ready");
  return argument;
}

int main(int argc, char **argv) {
  const char *scene = argc > 1 ? argv[1] : "";
  make_locks("errorcheck");
  if (strncmp(scene, "cycle", strlen("cycle")) == 0) cycle(argv + 2);
  if (strcmp(scene, "join") == 0) start(joins_under_lock, 0, 0);
  if (strcmp(scene, "abandoned") == 0) {
    pthread_join(start(exits_with_lock, 0, 0), NULL);
    start(wants_lock, 0, SMALL_STACK);
  }
  for (long i = 0; strcmp(scene, "busy") == 0 && i < 16; i++) start(server, i, SMALL_STACK);
  for (size_t i = 0; strcmp(scene, "acts") == 0 && i < sizeof acts / sizeof *acts; i++)
    start(act, (long)i, 1024 * KB);
  for (int i = 2; strcmp(scene, "names") == 0 && i < argc; i++)
    start(named, (long)argv[i], SMALL_STACK);
  for (long i = 0; strcmp(scene, "pool") == 0 && i < number(argv[2]); i++) start(numbered, i, 0);
  while (strcmp(scene, "grow") == 0) {
    for (long i = 0; i < number(argv[2]); i++) start(numbered, i % 10, SMALL_STACK);
    tell_and_wait("ready");
  }
  if (strcmp(scene, "cycle-without-main") == 0) {
    start(outlives_main, 0, 0);
    pthread_exit(NULL);
  }
  for (;;) tell_and_wait("ready");
}
