// One round of the soak: actors that each repeat one thing, all at once, in a space that is full.
#include <dirent.h>
#include <execinfo.h>
#include <malloc.h>

#include "soak.h"

enum { RESIDENTS = 20, MOST_SETTLING_MS = 10000 };

soak_counts counts;
atomic_bool round_over;
void (*visit_java)(unsigned seed);

static void raise_storm(unsigned *seed) { storm(seed, 50 + pick(seed, visit_java ? 150 : 950)); }

static struct {
  void (*act)(unsigned *seed);
  unsigned most_pause; // in microseconds
  unsigned seed;
  pthread_t thread;
} actors[] = {
    {.act = raise_storm, .most_pause = 20000},   {.act = plant_canaries, .most_pause = 1000},
    {.act = allocate_large, .most_pause = 9000}, {.act = fork_child, .most_pause = 200000},
    {.act = load_library, .most_pause = 20000},  {.act = call_api, .most_pause = 50000},
};
enum { ACTORS = sizeof actors / sizeof *actors };

static pthread_barrier_t curtain;
static size_t tasks_at_rest;

static void *perform(void *index) {
  __typeof__(*actors) *actor = &actors[(uintptr_t)index];
  pthread_barrier_wait(&curtain);
  while (!round_over) {
    usleep(pick(&actor->seed, actor->most_pause));
    actor->act(&actor->seed);
  }
  return NULL;
}

// These outlive the rounds, so their stacks are trimmed and regrown again and again.
static void *reside(void *first_seed) {
  for (unsigned seed = (unsigned)(uintptr_t)first_seed;; recurse_and_wait(&seed)) {
    usleep(pick(&seed, 900000));
  }
  return NULL;
}

static size_t count_tasks(void) {
  DIR *tasks = opendir("/proc/self/task");
  CHECK(tasks != NULL);
  size_t count = 0;
  while (readdir(tasks) != NULL) count++;
  closedir(tasks);
  return count;
}

static void on_alert(const headroom_alert *alert, void *unused) {
  (void)unused;
  CHECK(alert->family != NULL);
}

void round_prepare(void) {
  const char *library = getenv("SOAK_INSTALL");
  if (library) CHECK(dlopen(library, RTLD_NOW | RTLD_GLOBAL) && API(headroom_install)() == NULL);
  void *frame = NULL;
  backtrace(&frame, 1); // loads the unwinder, without which pthread_exit aborts in a full space
  CHECK(stats().active);
  storm_prepare();
  CHECK(API(headroom_listen)(on_alert, NULL) == 0);
  pthread_barrier_init(&curtain, NULL, ACTORS + 1);
  for (uintptr_t i = 0; i < RESIDENTS; i++) {
    CHECK(pthread_create(&(pthread_t){0}, NULL, reside, (void *)i) == 0);
  }
}

void round_begin(unsigned seed) {
  if (pick(&seed, 4) == 0) reinstall(&seed);
  tasks_at_rest = count_tasks();
  round_over = false;
  for (uintptr_t i = 0; i < ACTORS; i++) {
    actors[i].seed = (unsigned)rand_r(&seed);
    CHECK(pthread_create(&actors[i].thread, NULL, perform, (void *)i) == 0);
  }
  ballast_load(((visit_java ? 130 : 20) + pick(&seed, 100)) * MB);
  pthread_barrier_wait(&curtain);
}

void round_end(void) {
  round_over = true;
  for (size_t i = 0; i < ACTORS; i++) CHECK(pthread_join(actors[i].thread, NULL) == 0);
  ballast_drop();
}

static void *nothing(void *unused) { return unused; }

void round_report(void) {
  enum { LATE_DAEMONS = 2 }; // ART and Headroom start a few of their own when first needed
  for (int waited = 0; count_tasks() > tasks_at_rest + LATE_DAEMONS; waited++) {
    CHECK(waited < MOST_SETTLING_MS);
    usleep(1000);
  }
  on_thread(NULL, nothing, NULL); // the last detached threads' stacks go when the next one ends
  malloc_trim(0);
  headroom_sizes sizes;
  API(headroom_get_sizes)(&sizes, sizeof sizes);
  headroom_stats now = stats();
#define PRINT(name) printf(#name "=%u ", atomic_exchange(&counts.name, 0));
  SOAK_COUNTS(PRINT)
  printf("malloc_free_kb=%zu ", mallinfo2().fordblks / KB);
  printf("trims=%llu refusals=%llu heap_kb=%llu\n", (unsigned long long)now.trims,
         (unsigned long long)now.refusals, (unsigned long long)(sizes.heap_reserved / KB));
  fflush(stdout);
}
