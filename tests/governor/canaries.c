// canaries SECONDS: threads wake, recurse and exit while their stacks are trimmed and regrown.
// Every free range is filled with a pattern, which must never change. The default stack must be
// 1040K.
#include <stdatomic.h>

#include "governor/cases.h"

enum { WORKERS = 100, MOST_CANARIES = 2000, PATTERN = 0x5a };
#define CANARY_SIZE (60 * KB)

static atomic_int workers;
static atomic_uint seeds;
static atomic_bool stopping;

__attribute__((noinline)) static unsigned descend(unsigned frames, unsigned pause) {
  volatile unsigned char frame[1000];
  memset((void *)frame, (int)frames, sizeof frame);
  unsigned sum = frames == 0 ? (unsigned)usleep(pause) : descend(frames - 1, pause);
  CHECK(frame[0] == (unsigned char)frames && frame[sizeof frame - 1] == frame[0]);
  return sum + 1;
}

// It stays within the floor, so it must never fault.
static void *work(void *unused) {
  unsigned seed = seeds++;
  for (int round = rand_r(&seed) % 40; round > 0 && !stopping; round--) {
    unsigned frames = (unsigned)rand_r(&seed) % 36;
    CHECK(descend(frames, (unsigned)rand_r(&seed) % 300) == frames + 1);
    usleep((unsigned)rand_r(&seed) % 20000);
  }
  workers--;
  return unused;
}

static void replace_workers(void) {
  for (pthread_t thread; workers < WORKERS && pthread_create(&thread, NULL, work, NULL) == 0;) {
    workers++;
    CHECK(pthread_detach(thread) == 0);
  }
}

int main(int argc, char **argv) {
  static unsigned char *canaries[MOST_CANARIES], expected[CANARY_SIZE];
  CHECK(argc == 2);
  memset(expected, PATTERN, sizeof expected);
  uint64_t deadline = nanoseconds() + strtoul(argv[1], NULL, 10) * UINT64_C(1000000000);
  size_t placed = 0;
  stats();
  leave_room(110 * MB);
  while (nanoseconds() < deadline) {
    size_t count = 0;
    for (; count < MOST_CANARIES; count++) {
      if (count % 50 == 0) replace_workers();
      void *start =
          mmap(NULL, CANARY_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (start == MAP_FAILED) break;
      canaries[count] = memset(start, PATTERN, CANARY_SIZE);
    }
    usleep(30000);
    for (placed += count; count-- > 0;) {
      CHECK(memcmp(canaries[count], expected, CANARY_SIZE) == 0);
      munmap(canaries[count], CANARY_SIZE);
    }
  }
  stopping = true;
  while (workers > 0) usleep(1000);
  printf("canaries=%zu\ntrims=%llu\nthreads=%u\n", placed, (unsigned long long)stats().trims,
         seeds);
  return 0;
}
