// shapes SHAPE COUNT: a process for the commands to look at, which is large in one way.
#include <fcntl.h>
#include <sys/mman.h>

#include "inspect/subject.h"

enum { MOST_LOCKS = 10000, STACK = 64 * 1024, PAGE = 4096, FUNCTION_BYTES = 8 };

static pthread_mutex_t locks[MOST_LOCKS];
static pthread_barrier_t all_hold;
static long count;

// Digits would be folded into one family.
static void *own_name(void *argument) {
  char name[] = "service-aaa";
  for (long rest = (long)argument, at = 8; rest > 0; rest /= 26)
    name[at++] = (char)('a' + rest % 26);
  set_name(name, 0);
  return park();
}

static void *hold_and_want(long held, long wanted) {
  if (held >= 0) pthread_mutex_lock(&locks[held]);
  pthread_barrier_wait(&all_hold);
  if (wanted >= 0) pthread_mutex_lock(&locks[wanted]);
  return park();
}

static void *contend(void *argument) {
  long index = (long)argument;
  return index % 2 ? hold_and_want(-1, index / 2) : hold_and_want(index / 2, -1);
}

// The last two deadlock, and the rest queue behind them in one line.
static void *queue(void *argument) {
  long index = (long)argument;
  return hold_and_want(index, index + 1 < count ? index + 1 : index - 1);
}

static void *pair_off(void *index) { return hold_and_want((long)index, (long)index ^ 1); }

// A symbol table like that of a large C++ program: FUNCTIONS routines that all go on to own_name().
#define FUNCTIONS 100000
#define TEXT(x) #x
#define REPEAT(n) ".rept " TEXT(n) "\n"
static void *(*const shared_routine)(void *)__attribute__((used)) = own_name;
extern const char routines[] __attribute__((visibility("hidden")));
// clang-format off
__asm__(".pushsection .text\n .balign 8\n routines:\n"
        ".macro routine\n .type routine\\@, @function\n"
        "routine\\@: jmp *shared_routine(%rip)\n .balign 8\n .size routine\\@, 8\n .endm\n"
        REPEAT(FUNCTIONS) "routine\n .endr\n .popsection");
// clang-format on

// Half are pages of a file, and half have no name. Neighbours differ, so that none merge.
static void map_pages(const char *path) {
  int file = open(path, O_RDONLY);
  for (long i = 0; i < count; i++) {
    int kind = MAP_PRIVATE | (i % 2 ? MAP_ANONYMOUS : 0);
    if (mmap(NULL, PAGE, PROT_READ, kind, i % 2 ? -1 : file, PAGE) == MAP_FAILED) abort();
  }
}

static void start_waiters(void *(*routine)(void *), int protocol) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setprotocol(&attributes, protocol);
  if (count > MOST_LOCKS) abort();
  pthread_barrier_init(&all_hold, NULL, (unsigned)count + 1);
  for (long i = 0; i < count; i++) pthread_mutex_init(&locks[i], &attributes);
  for (long i = 0; i < count; i++) start(routine, i, STACK);
  pthread_barrier_wait(&all_hold);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const char *shape = argv[1];
  count = number(argv[2]);
  for (long i = 0; strcmp(shape, "families") == 0 && i < count; i++) start(own_name, i, STACK);
  for (long i = 0; strcmp(shape, "creators") == 0 && i < count; i++)
    start((void *(*)(void *))(routines + FUNCTIONS / count * i * FUNCTION_BYTES), i, STACK);
  if (strcmp(shape, "mappings") == 0) map_pages(argv[0]), start(own_name, 0, STACK);
  if (strcmp(shape, "locks") == 0) start_waiters(contend, PTHREAD_PRIO_NONE);
  if (strcmp(shape, "chain") == 0) start_waiters(queue, PTHREAD_PRIO_NONE);
  if (strcmp(shape, "deadlocks") == 0) start_waiters(pair_off, PTHREAD_PRIO_NONE);
  if (strcmp(shape, "inheriting") == 0) start_waiters(pair_off, PTHREAD_PRIO_INHERIT);
  for (;;) tell_and_wait("ready");
}
