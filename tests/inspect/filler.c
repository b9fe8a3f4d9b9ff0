// `filler FIRST STACK_KB [HABIT]` starts some threads and waits. Then it starts more until one is
// refused, and prints how many. Each thread may have a habit: malloc, buffer, descriptor or spin.
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>

#include "inspect/subject.h"

enum { MOST_THREADS = 6000, BUFFER_SIZE = 300 * 1024 };

static const char *habit = "";
static sem_t started;
static volatile int failed, spinning = 1;

static void *work(void *index) {
  static void *volatile kept;
  set_name("filler-%ld", (long)index);
  if (strcmp(habit, "malloc") == 0) kept = malloc(100);
  if (strcmp(habit, "buffer") == 0)
    failed = mmap(NULL, BUFFER_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
  if (strcmp(habit, "descriptor") == 0) failed = open("/dev/null", O_RDONLY) < 0;
  sem_post(&started);
  while (strcmp(habit, "spin") == 0 && spinning) continue;
  park();
  return kept;
}

static long fill(long most, size_t stack) {
  long count = 0;
  for (pthread_t thread; count < most && try_start(work, count, stack, &thread) == 0; count++) {
    sem_wait(&started);
    if (failed) break;
  }
  return count;
}

int main(int argc, char **argv) {
  size_t stack = (size_t)number(argv[2]) * 1024;
  if (argc > 3) habit = argv[3];
  sem_init(&started, 0, 0);
  if (fill(number(argv[1]), stack) != number(argv[1])) return 1;
  tell_and_wait("ready");
  spinning = 0;
  printf("%ld\n", fill(MOST_THREADS, stack));
  return 0;
}
