// test_races SECONDS: the governor and its wrappers under ThreadSanitizer. Several threads create,
// name, join and detach others while addresses run out and come back, options change and reports
// are taken. Half of the threads belong to a stand-in runtime, since ART is not built with TSan.
#include <stdatomic.h>

#include "faults/budget.h"
#include "governor/board.h"
#include "governor/events.h"
#include "governor/park.h"
#include "governor/start.h"
#include "governor/state.h"
#include "headroom.h"
#include "hook/got/nesting.h"
#include "hook/wrappers.h"
#include "support/crowd.h"

#define CALL(name, ...) hr_wrap_##name(name, (uintptr_t)__builtin_return_address(0), __VA_ARGS__)
#define STACK_SIZE (4 * MB)
#define BLOCK_SIZE MB
enum { BATCH = 10, MOST_BLOCKS = BUDGET / BLOCK_SIZE };

typedef struct {
  bool of_runtime, detached;
  unsigned seed;
  hr_bounds bounds; // plain memory, which only parking keeps the thread and a trim from sharing
  sem_t *finished;
} job;

hr_next_calls hr_next;
static uint64_t deadline;
static atomic_uint started, moves;

static void count(atomic_uint *counter) {
  atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static bool adopt(const hr_object *library) { return library != NULL; }

static bool describe(const hr_attributes *attributes, void *argument, hr_runtime_thread *thread) {
  (void)attributes;
  const job *work = argument;
  if (work == NULL || !work->of_runtime) return false;
  *thread = (hr_runtime_thread){.verified = true, .name = "managed"};
  return true;
}

static char *caller_stack(void) { return strdup("a frame"); }

static void ignore(void *argument) { (void)argument; }

static bool holds(void *argument, hr_bounds bounds) {
  return ((job *)argument)->bounds.base == bounds.base;
}

static bool move(void *argument, hr_bounds from, hr_bounds to, int access) {
  (void)access;
  CHECK(holds(argument, from));
  ((job *)argument)->bounds = to;
  count(&moves);
  return true;
}

static const hr_runtime runtime = {32 * KB, adopt, describe, caller_stack, ignore, holds, move};

static void read_bounds(pthread_t thread, hr_bounds *bounds) {
  pthread_attr_t attributes;
  CHECK(CALL(pthread_getattr_np, thread, &attributes) == 0);
  pthread_attr_getstack(&attributes, (void **)&bounds->base, &bounds->size);
  pthread_attr_destroy(&attributes);
}

static void nap(job *work) {
  hr_thread *parked = work->of_runtime ? hr_park() : NULL;
  atomic_uintptr_t *published = hr_board_begin_wait(parked, (uintptr_t)work);
  usleep((unsigned)rand_r(&work->seed) % 8000);
  hr_board_end_wait(published);
  hr_unpark(parked);
}

static void *work_and_wait(void *argument) {
  job *work = argument;
  count(&started);
  if (work->of_runtime) read_bounds(pthread_self(), &work->bounds);
  CALL(pthread_setname_np, pthread_self(), work->seed % 4 ? "worker-1" : "kept-1");
  for (int naps = rand_r(&work->seed) % 6; naps > 0; naps--) {
    nap(work);
    if (work->of_runtime) CHECK((uintptr_t)&work - work->bounds.base < work->bounds.size);
  }
  if (work->detached) sem_post(work->finished);
  return NULL;
}

static void meddle_with(pthread_t thread, const job *work, int choice) {
  if (choice == 0) CALL(pthread_setname_np, thread, "kept-2");
  if (work->detached) CHECK(CALL(pthread_detach, thread) == 0);
}

static void *create_batches(void *unused) {
  unsigned seed = (unsigned)gettid();
  sem_t finished;
  sem_init(&finished, 0, 0);
  while (nanoseconds() < deadline) {
    job jobs[BATCH];
    pthread_t threads[BATCH];
    size_t made = 0;
    for (; made < BATCH; made++) {
      jobs[made] = (job){.of_runtime = rand_r(&seed) % 2,
                         .detached = rand_r(&seed) % 2,
                         .seed = (unsigned)rand_r(&seed),
                         .finished = &finished};
      if (CALL(pthread_create, &threads[made], NULL, work_and_wait, &jobs[made]) != 0) break;
      meddle_with(threads[made], &jobs[made], rand_r(&seed) % 4);
    }
    while (made-- > 0) {
      if (jobs[made].detached) await(&finished);
      if (!jobs[made].detached) CHECK(CALL(pthread_join, threads[made], NULL) == 0);
    }
  }
  return unused;
}

static void *fill_and_empty(void *unused) {
  while (nanoseconds() < deadline) {
    void *blocks[MOST_BLOCKS];
    size_t made = 0;
    while (made < MOST_BLOCKS &&
           (blocks[made] = hr_wrap_mmap(budget_map, 0, NULL, BLOCK_SIZE, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) != MAP_FAILED) {
      made++;
    }
    while (made-- > 0) hr_wrap_munmap(budget_unmap, 0, blocks[made], BLOCK_SIZE);
    CALL(free, CALL(malloc, 200 * KB));
    usleep(60000);
  }
  return unused;
}

static void on_alert(const headroom_alert *alert, void *context) {
  CHECK(alert->family != NULL && context == NULL);
}

static void *use_api(void *unused) {
  for (int round = 0; nanoseconds() < deadline; round++) {
    headroom_stats stats;
    headroom_get_stats(&stats, sizeof stats);
    CHECK(headroom_set("cushion", round % 2 ? "2M" : "4M") == 0);
    CHECK(headroom_listen(on_alert, NULL) == 0);
    if (round == 5) CHECK(headroom_set("rule", "kept-*=keep") == 0);
    if (round % 4 == 0) free(headroom_report());
    if (round % 4 == 2) headroom_save_profile();
    usleep(50000);
  }
  return unused;
}

int main(int argc, char **argv) {
  void *(*const routines[])(void *) = {create_batches, create_batches, create_batches,
                                       fill_and_empty, fill_and_empty, use_api,
                                       use_api};
  pthread_t drivers[sizeof routines / sizeof *routines];
  pthread_attr_t defaults;
  CHECK(argc == 2);
  pthread_attr_init(&defaults);
  pthread_attr_setstacksize(&defaults, STACK_SIZE);
  pthread_setattr_default_np(&defaults);
  hr_nesting_start();
  hr_governor_start(&runtime);
  CHECK(headroom_set("min-stack", "256K") == 0); // TSan wants 128K beside its TLS
  deadline = nanoseconds() + strtoul(argv[1], NULL, 10) * HR_SECOND;
  for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++) {
    CHECK(pthread_create(&drivers[i], NULL, routines[i], NULL) == 0);
  }
  for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++) pthread_join(drivers[i], NULL);

  hr_enter();
  size_t trims = hr_events.totals[HR_EVENT_TRIM], calms = hr_events.totals[HR_EVENT_CALM];
  hr_leave();
  printf("threads=%u trims=%zu moves=%u calms=%zu\n", started, trims, moves, calms);
  CHECK(trims > 0 && moves > 0 && calms > 0);
  return 0;
}
