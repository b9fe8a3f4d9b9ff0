// install_time LIBRARY...: loads the libraries, and prints the microseconds that the first
// headroom_install() takes, by the clock and of the processor.
#include <dlfcn.h>
#include <link.h>

#include "headroom.h"
#include "support/crowd.h"

static long microseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec % 1000 * 1000000 + now.tv_nsec / 1000;
}

static int count(struct dl_phdr_info *image, size_t size, void *total) {
  (void)image, (void)size;
  ++*(int *)total;
  return 0;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) CHECK(dlopen(argv[i], RTLD_NOW));
  int libraries = 0;
  dl_iterate_phdr(count, &libraries);
  long clock = microseconds(CLOCK_MONOTONIC), cpu = microseconds(CLOCK_PROCESS_CPUTIME_ID);
  CHECK(headroom_install() == NULL);
  cpu = microseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu, clock = microseconds(CLOCK_MONOTONIC) - clock;
  printf("libraries=%d\ninstall_us=%ld\ncpu_us=%ld\n", libraries, clock, cpu);
}
