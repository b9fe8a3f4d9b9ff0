// elastic CASE: runs out of addresses in one way, and checks what Headroom does about it. The
// default stack must be 1040K. A 32-bit build really fills its space; a 64-bit one uses RLIMIT_AS.
#include <malloc.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "governor/cases.h"

#define ROOM (120 * MB)
#define FULL (1000 * KB) // the least that a whole stack has left below a shallow frame

static crowd many, few;

// The first member of `few`, which says where its stack is.
static const volatile char *watched;

static void *park_watched(void *people) {
  volatile char here = 0;
  if (watched == NULL) watched = &here;
  crowd_park(people);
  return NULL;
}

static void *report_room(void *room) {
  volatile char here = 0;
  *(size_t *)room = room_below(&here);
  return NULL;
}

static size_t storm_to_refusal(void) {
  size_t count = crowd_add(&many, MOST_THREADS, just_park);
  CHECK(many.error == EAGAIN);
  return count;
}

static void storm_ends_cleanly_and_gives_all_back(void) {
  leave_room(ROOM);
  size_t before = mapped_bytes();
  for (int round = 0; round < 3; round++) {
    CHECK(storm_to_refusal() > 6 * (ROOM / (1044 * KB)));
    for (int i = 0; i < 200; i++)
      crowd_add(&many, 1, just_park); // trying again does not use up what is left
    void *blocks[100];
    for (int i = 0; i < 100; i++) CHECK((blocks[i] = reserve(100 * KB)) != NULL);
    for (int i = 0; i < 100; i++) munmap(blocks[i], 100 * KB);
    crowd_dismiss(&many);
    CHECK(!stats().pressure && stats().threads == 0);
    CHECK(mapped_bytes() < before + 20 * MB); // the pool, and malloc's share
  }
}

static void *park_deep(void *people) {
  volatile char frame[600 << 10];
  for (size_t i = 0; i < sizeof frame; i++) frame[i] = (char)(i * 7);
  crowd_park(people);
  for (size_t i = 0; i < sizeof frame; i++) CHECK(frame[i] == (char)(i * 7));
  return NULL;
}

// Its frame is live though it has touched almost none of it.
static void *park_below_untouched_frame(void *people) {
  volatile char frame[600 << 10];
  frame[0] = 1;
  crowd_park(people);
  for (size_t i = 0; i < sizeof frame; i += 512) frame[i] = 2;
  return NULL;
}

static void deep_threads_keep_every_byte(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&few, 10, park_deep) == 10);
  CHECK(crowd_add(&few, 10, park_below_untouched_frame) == 10);
  CHECK(storm_to_refusal() > 400);
  crowd_dismiss(&few);
}

#ifdef __GLIBC__
static void park_few(void) { crowd_park(&few); }

__attribute__((noinline)) static void switch_from_deep(char *stack, size_t size) {
  volatile char frame[400 << 10];
  ucontext_t back, coroutine;
  frame[0] = 5;
  CHECK(getcontext(&coroutine) == 0);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  coroutine.uc_link = &back;
  makecontext(&coroutine, park_few, 0);
  CHECK(swapcontext(&back, &coroutine) == 0 && frame[0] == 5);
}

// It waits with its stack pointer near the top, far above its live frames.
static void *park_in_inner_coroutine(void *unused) {
  char stack[16 << 10];
  switch_from_deep(stack, sizeof stack);
  return unused;
}

static void *park_in_outer_coroutine(void *unused) {
  static char stack[64 << 10];
  switch_from_deep(stack, sizeof stack);
  return unused;
}

static void coroutines_keep_their_frames(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&few, 5, park_in_inner_coroutine) == 5);
  CHECK(crowd_add(&few, 1, park_in_outer_coroutine) == 1);
  CHECK(storm_to_refusal() > 400);
  crowd_dismiss(&few);
}
#endif

static void small_family_is_spared(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&few, 5, park_watched) == 5);
  CHECK(crowd_add(&many, 400, just_park) == 400);
  CHECK(stats().trims > 0 && room_below(watched) > FULL);
  storm_to_refusal();
  CHECK(room_below(watched) < 128 * KB); // but only while the large one could give
}

static void *park_and_measure(void *people) {
  volatile char here = 0;
  crowd_park(people);
  CHECK(room_below(&here) > 400 * KB);
  return NULL;
}

static void no_second_half_while_others_have_their_first(void) {
  leave_room(2 * ROOM);
  CHECK(crowd_add(&many, 260, park_and_measure) == 260 && stats().trims > 0);
  crowd_dismiss(&many);
}

static void *overflow_when_dismissed(void *people) {
  crowd_park(people);
  size_t depth = depth_to_overflow();
  CHECK(depth > 200 && depth < 500); // about 90K, and then a fault in the guard
  return NULL;
}

static void overflow_is_an_ordinary_fault(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&few, 1, overflow_when_dismissed) == 1);
  storm_to_refusal();
  crowd_dismiss(&few);
}

static void full_size_returns(void) {
  size_t room = 0;
  leave_room(ROOM);
  CHECK(crowd_add(&few, 1, park_watched) == 1);
  crowd_add(&many, MOST_THREADS, park_watched);
  CHECK(room_below(watched) < 128 * KB);
  crowd_dismiss(&many);
  CHECK(!stats().pressure && room_below(watched) > FULL);
  on_thread(NULL, report_room, &room);
  CHECK(room > FULL);
}

static void *allocate_by(int way, size_t size) {
  void *block = NULL;
  switch (way) {
    case 0:
      return malloc(size);
    case 1:
      return calloc(size / 8, 8);
    case 2:
      return realloc(block, size);
    case 3:
      return posix_memalign(&block, 4096, size) == 0 ? block : NULL;
    case 4:
      return aligned_alloc(64, size);
    case 5:
      return memalign(64, size);
    default:
      return reserve(size);
  }
}

static void memory_calls_are_rescued(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 110, just_park) == 110 && stats().trims == 0);
  size_t got = 0;
  for (int way = 0; allocate_by(way % 7, 200 * KB) != NULL; way++) got += 200 * KB;
  CHECK(errno == ENOMEM && got > 65 * MB); // of 8 MB without Headroom
  CHECK(malloc(100 * KB) != NULL);         // room to handle the failure
}

static void a_range_wider_than_one_half_is_found(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 114, just_park) == 114);
  for (int i = 0; i < 20; i++) {
    errno = EDOM;
    CHECK(reserve(800 * KB) != NULL && errno == EDOM);
  }
}

static void freeing_ends_pressure(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 110, park_watched) == 110);
  static void *blocks[100];
  for (int i = 0; i < 100; i++) CHECK((blocks[i] = malloc(400 * KB)) != NULL);
  CHECK(stats().pressure && room_below(watched) < FULL);
  for (int i = 0; i < 100; i++) free(blocks[i]);
  // In a space that is really full, signal stacks have to stand under a few of them: 14 slabs,
  // four to a hole where the kernel's choice of holes allows.
  size_t blocked = sizeof(long) == 4 ? 7 : 0;
  CHECK(!stats().pressure && stats().shrunk_threads <= blocked && room_below(watched) > FULL);
}

static void small_frees_end_pressure_too(void) {
  if (sizeof(long) == 4) return; // in a full space each of these is a mapping, as above
  leave_room(ROOM);
  CHECK(crowd_add(&many, 110, park_watched) == 110);
  static void *blocks[1000];
  for (int i = 0; i < 1000; i++) CHECK((blocks[i] = malloc(40 * KB)) != NULL);
  CHECK(stats().pressure);
  for (int i = 0; i < 1000; i++) free(blocks[i]);
  CHECK(!stats().pressure && room_below(watched) > FULL);
}

static void unmapped_range_can_be_mapped_again(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 114, just_park) == 114);
  char *blocks[20];
  for (int i = 0; i < 20; i++) CHECK((blocks[i] = reserve(400 * KB)) != NULL);
  for (int i = 19; i >= 0; i--) {
    munmap(blocks[i], 400 * KB);
    CHECK(mmap(blocks[i], 400 * KB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == blocks[i]);
    munmap(blocks[i], 400 * KB);
  }
}

static void dead_stacks_of_libc_are_reused(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1040 * KB);
  for (crowd_add(&few, 0, NULL); few.count < 20; few.count++) {
    CHECK(pthread_create(&few.threads[few.count], &attributes, just_park, &few) == 0);
  }
  crowd_dismiss(&few);
  leave_room(3 * MB);
  CHECK(crowd_add(&many, 20, just_park) == 20 && !stats().pressure);
}

static void oversize_requests_trim_nothing(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 100, just_park) == 100);
  size_t sizes[] = {ROOM, 1024 * MB, SIZE_MAX / 2, SIZE_MAX - 100,
                    sizeof(long) == 4 ? 30 * MB : ROOM};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    CHECK(reserve(sizes[i]) == NULL && errno == ENOMEM);
    CHECK(malloc(sizes[i]) == NULL && errno == ENOMEM);
  }
  CHECK(stats().trims == 0 && !stats().pressure);
}

// The stacks' sizes add up to enough, but the threads are too deep to give it.
static void hopeless_request_trims_nothing(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 20, just_park) == 20 && crowd_add(&few, 90, park_deep) == 90);
  CHECK(reserve(60 * MB) == NULL && stats().trims == 0);
}

static void *exit_at_once(void *people) {
  sem_post(&((crowd *)people)->arrived);
  return people;
}

static void unjoined_threads_give_up_their_stacks(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 600, exit_at_once) == 600);
  for (void *result = NULL; many.count > 0;) {
    CHECK(pthread_join(many.threads[--many.count], &result) == 0 && result == &many);
  }
}

static void *ask_bounds_and_park(void *people) {
  pthread_attr_t attributes;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  return park_watched(people);
}

static void thread_that_knows_its_bounds_is_pinned(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&few, 1, ask_bounds_and_park) == 1);
  storm_to_refusal();
  CHECK(room_below(watched) > FULL);
}

static void explicit_size_is_pinned(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1040 * KB);
  leave_room(ROOM);
  crowd_add(&few, 0, NULL);
  CHECK(pthread_create(&thread, &attributes, park_watched, &few) == 0);
  await(&few.arrived);
  storm_to_refusal();
  CHECK(room_below(watched) > FULL);
}

static void fork_child_reuses_lost_stacks(void) {
  leave_room(ROOM);
  CHECK(crowd_add(&many, 110, park_watched) == 110);
  int status = -1;
  pid_t child = fork();
  if (child == 0) {
    CHECK(reserve(1024 * MB) == NULL && *watched == 0); // still there to be read
    CHECK(crowd_add(&few, 100, just_park) == 100 && stats().trims == 0);
    _exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv) {
  static const test_case cases[] = {CASE(storm_ends_cleanly_and_gives_all_back),
                                    CASE(deep_threads_keep_every_byte),
#ifdef __GLIBC__
                                    CASE(coroutines_keep_their_frames),
#endif
                                    CASE(small_family_is_spared),
                                    CASE(no_second_half_while_others_have_their_first),
                                    CASE(overflow_is_an_ordinary_fault),
                                    CASE(full_size_returns),
                                    CASE(memory_calls_are_rescued),
                                    CASE(a_range_wider_than_one_half_is_found),
                                    CASE(freeing_ends_pressure),
                                    CASE(small_frees_end_pressure_too),
                                    CASE(unmapped_range_can_be_mapped_again),
                                    CASE(dead_stacks_of_libc_are_reused),
                                    CASE(oversize_requests_trim_nothing),
                                    CASE(hopeless_request_trims_nothing),
                                    CASE(unjoined_threads_give_up_their_stacks),
                                    CASE(thread_that_knows_its_bounds_is_pinned),
                                    CASE(explicit_size_is_pinned),
                                    CASE(fork_child_reuses_lost_stacks),
                                    {NULL, NULL}};
  CHECK(argc == 2);
  return run_case(cases, argv[1]);
}
