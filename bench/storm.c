// storm ROOM_MB [MOST]: parks default-size threads in ROOM_MB of addresses until one is refused.
// Prints the count, then the median time of the first 500 pthread_creates and the 99th percentile
// of the last 1,000, in nanoseconds.
#include "support/crowd.h"

enum { CALM = 500, LAST = 1000 };

static int by_value(const void *a, const void *b) {
  return (*(const uint32_t *)a > *(const uint32_t *)b) -
         (*(const uint32_t *)a < *(const uint32_t *)b);
}

static uint32_t percentile(uint32_t *times, size_t count, size_t percent) {
  qsort(times, count, sizeof *times, by_value);
  return times[count * percent / 100];
}

int main(int argc, char **argv) {
  static crowd people;
  static uint32_t times[MOST_THREADS];
  CHECK(argc >= 2 && printf("%s", "") == 0);
  size_t most = argc > 2 ? strtoul(argv[2], NULL, 10) : MOST_THREADS, count = 0;
  sem_init(&people.arrived, 0, 0);
  sem_init(&people.dismissed, 0, 0);
  leave_room(strtoul(argv[1], NULL, 10) * MB);
  for (; count < most && count < MOST_THREADS; count++) {
    uint64_t start = nanoseconds();
    if (pthread_create(&people.threads[count], NULL, just_park, &people) != 0) break;
    times[count] = (uint32_t)(nanoseconds() - start);
    await(&people.arrived);
  }
  people.count = count;
  crowd_dismiss(&people);
  bool timed = count >= CALM + LAST;
  printf("%zu %u %u\n", count, timed ? percentile(times, CALM, 50) : 0,
         timed ? percentile(times + count - LAST, LAST, 99) : 0);
  return 0;
}
