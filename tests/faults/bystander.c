// bystander CASE: a small program that checks its own memory, signal mask and descriptors, and
// accepts a refusal only once addresses have run out. It prints what it got as NAME=COUNT. The
// default stack must be 1040K.
#include <sys/wait.h>

#include "governor/cases.h"

// Headroom maps its table of families with the first thread. Where it can rescue nothing, the
// program is short by that much, so it is given that much more.
#define FAMILY_TABLE (128 * KB)
#define ROOM (10 * MB + (stats().active ? FAMILY_TABLE : 0))
#define BLOCK_SIZE (300 * KB)
#define WITHIN_FLOOR (32 * KB)
#define NEARLY_ALL (960 * KB)
enum { MORE_THAN_FIRST_RECORDS = 34, MORE_THAN_FIT = 20, MOST_BLOCKS = 24, PATTERN = 0x5a };

static crowd people;

static void mark(volatile char *start, size_t size) {
  for (size_t i = 0; i < size; i += 4 * KB) start[i] = PATTERN;
}

static void check_marks(const volatile char *start, size_t size) {
  for (size_t i = 0; i < size; i += 4 * KB) CHECK(start[i] == PATTERN);
}

static void check_signal_mask(void) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  CHECK(sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, SIGPIPE));
}

__attribute__((noinline)) static void *use_stack(void *size) {
  volatile char frame[(size_t)size];
  mark(frame, sizeof frame);
  check_marks(frame, sizeof frame);
  check_signal_mask();
  return size;
}

static void *park_shallow(void *unused) {
  volatile char frame[4 * KB];
  mark(frame, sizeof frame);
  crowd_park(&people);
  use_stack((void *)WITHIN_FLOOR);
  check_marks(frame, sizeof frame);
  return unused;
}

static void *park_deep(void *unused) {
  volatile char frame[600 * KB];
  mark(frame, sizeof frame);
  crowd_park(&people);
  check_marks(frame, sizeof frame);
  return unused;
}

static void *know_own_bounds(void *unused) {
  pthread_attr_t attributes;
  size_t size = 0;
  CHECK(pthread_setname_np(pthread_self(), "bystander") == 0);
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  CHECK(pthread_attr_getstacksize(&attributes, &size) == 0 && size >= NEARLY_ALL);
  pthread_attr_destroy(&attributes);
  use_stack((void *)NEARLY_ALL);
  return unused;
}

static void *leave_detached(void *unused) {
  CHECK(pthread_detach(pthread_self()) == 0);
  sem_post(&people.arrived);
  return unused;
}

static void in_child(void (*work)(void)) {
  int status = -1;
  pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void use_whole_stacks(void) {
  errno = EDOM;
  on_thread(NULL, know_own_bounds, NULL);
  CHECK(on_thread(NULL, use_stack, (void *)NEARLY_ALL) == (void *)NEARLY_ALL && errno == EDOM);
}

static void calm(void) {
  use_whole_stacks();
  CHECK(crowd_add(&people, MORE_THAN_FIRST_RECORDS, just_park) == MORE_THAN_FIRST_RECORDS);
  in_child(use_whole_stacks);
  crowd_dismiss(&people);
  for (int i = 0; i < 3; i++) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, leave_detached, NULL) == 0);
    await(&people.arrived);
  }
  CHECK(reserve(SIZE_MAX / 8 * 7) == NULL && errno == ENOMEM);
  use_whole_stacks();
}

static size_t crowd_in(size_t count, void *(*routine)(void *)) {
  size_t started = crowd_add(&people, count, routine);
  CHECK(started == count || people.error == EAGAIN);
  return started;
}

// What a trim frees is filled and marked, so that a stack that still reaches there would show.
static size_t fill(char **blocks) {
  size_t count = 0;
  while (count < MOST_BLOCKS && (blocks[count] = malloc(BLOCK_SIZE)) != NULL) {
    mark(blocks[count++], BLOCK_SIZE);
  }
  CHECK(count == MOST_BLOCKS || errno == ENOMEM);
  return count;
}

static void check_and_free(char **blocks, size_t count) {
  while (count-- > 0) {
    check_marks(blocks[count], BLOCK_SIZE);
    free(blocks[count]);
  }
}

static void start_one_more(void) {
  pthread_t thread;
  int error = pthread_create(&thread, NULL, use_stack, (void *)WITHIN_FLOOR);
  CHECK(error == EAGAIN || (error == 0 && pthread_join(thread, NULL) == 0));
}

static void threads_run_out(void) {
  char *blocks[MOST_BLOCKS];
  leave_room(ROOM);
  printf("threads=%zu\n", crowd_in(1, park_deep) + crowd_in(MORE_THAN_FIT, park_shallow));
  size_t count = fill(blocks);
  in_child(start_one_more);
  crowd_dismiss(&people);
  check_and_free(blocks, count);
}

// The stacks are trimmed, and then regrow while their threads wait.
static void memory_runs_out(void) {
  char *blocks[MOST_BLOCKS];
  leave_room(ROOM);
  CHECK(crowd_in(6, park_shallow) == 6);
  size_t count = fill(blocks);
  printf("blocks=%zu\n", count);
  check_and_free(blocks, count);
  crowd_dismiss(&people);
}

static void *overflow_when_dismissed(void *unused) {
  crowd_park(&people);
  recurse();
  return unused;
}

static void trim_one(void *(*routine)(void *)) {
  char *blocks[MOST_BLOCKS];
  leave_room(3 * MB);
  CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 && crowd_in(1, routine) == 1);
  fill(blocks);
  puts("about to die");
}

static void overflows(void) {
  trim_one(overflow_when_dismissed);
  crowd_dismiss(&people);
}

static void is_killed(void) {
  trim_one(park_shallow);
  raise(SIGBUS);
}

static int count_descriptors(void) {
  int count = 0;
  for (int fd = 0; fd < 32; fd++) count += fcntl(fd, F_GETFD) >= 0;
  return count;
}

int main(int argc, char **argv) {
  static const test_case cases[] = {CASE(calm),      CASE(threads_run_out), CASE(memory_runs_out),
                                    CASE(overflows), CASE(is_killed),       {NULL, NULL}};
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &blocked, NULL);
  void *volatile first_block = malloc(1); // with or without Headroom, the heap has begun
  free(first_block);
  int descriptors = count_descriptors();
  CHECK(argc == 2 && run_case(cases, argv[1]) == 0);
  check_signal_mask();
  CHECK(count_descriptors() == descriptors);
  return 0;
}
