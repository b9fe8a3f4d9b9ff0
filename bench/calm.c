// calm threads|malloc: times work that never runs out of anything. Prints nanoseconds an operation.
// calm memory: prints the bytes of addresses at start, for the first thread and for each other.
#include "support/crowd.h"

enum { THREAD_ROUNDS = 2000, ALLOCATORS = 4, ALLOCATIONS = 1000000, LIVE = 1024 };

static void *nothing(void *argument) { return argument; }

static void create_and_join(void) {
  for (int i = 0; i < THREAD_ROUNDS; i++) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, nothing, NULL) == 0 && pthread_join(thread, NULL) == 0);
  }
}

// Replaces random blocks of a working set with new ones of 16 bytes to 2 KB, most of them small.
static void *allocate(void *seed) {
  char *live[LIVE] = {NULL};
  uint32_t state = (uint32_t)(uintptr_t)seed;
  for (int i = 0; i < ALLOCATIONS; i++) {
    state = state * 1664525U + 1013904223U;
    char **slot = &live[(state >> 8) % LIVE];
    free(*slot);
    *slot = malloc(16 + ((state >> 18) % 2048 >> (state >> 29)));
    CHECK(*slot != NULL);
    **slot = 1;
  }
  for (int i = 0; i < LIVE; i++) free(live[i]);
  return NULL;
}

static void allocate_together(void) {
  pthread_t threads[ALLOCATORS];
  for (size_t i = 0; i < ALLOCATORS; i++) {
    CHECK(pthread_create(&threads[i], NULL, allocate, (void *)(i + 1)) == 0);
  }
  for (size_t i = 0; i < ALLOCATORS; i++) pthread_join(threads[i], NULL);
}

static void print_memory(void) {
  static crowd people;
  size_t at_start = mapped_bytes();
  CHECK(crowd_add(&people, 1, just_park) == 1);
  size_t with_one = mapped_bytes();
  CHECK(crowd_add(&people, 2 * THREAD_ROUNDS, just_park) == 2 * THREAD_ROUNDS);
  printf("at_start=%zu\nfirst_thread=%zu\nper_thread=%zu\n", at_start, with_one - at_start,
         (mapped_bytes() - with_one) / THREAD_ROUNDS / 2);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  if (strcmp(argv[1], "memory") == 0) {
    print_memory();
    return 0;
  }
  bool threads = strcmp(argv[1], "threads") == 0;
  uint64_t start = nanoseconds();
  threads ? create_and_join() : allocate_together();
  printf("%.2f\n", (double)(nanoseconds() - start) / (threads ? THREAD_ROUNDS : ALLOCATIONS));
  return 0;
}
