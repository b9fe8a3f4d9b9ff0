// Forks, library loads and calls of Headroom's API, from whichever thread is given one to do.
#include <spawn.h>
#include <sys/wait.h>

#include "soak.h"

enum { CHILD_THREADS = 12, CHILD_SECONDS = 40 };

static void *in_child(void *seed) {
  recurse_and_wait(&(unsigned){(unsigned)(uintptr_t)seed});
  return NULL;
}

// Its threads and blocks need the addresses of the parent's threads, which it has lost.
static void live_as_child(unsigned *seed) {
  pthread_t threads[CHILD_THREADS];
  size_t count = 0;
  alarm(CHILD_SECONDS);
  while (count < CHILD_THREADS &&
         pthread_create(&threads[count], NULL, in_child, (void *)(uintptr_t)rand_r(seed)) == 0) {
    count++;
  }
  allocate_large(seed);
  recurse_and_wait(seed);
  while (count > 0) CHECK(pthread_join(threads[--count], NULL) == 0);
  _exit(0);
}

void fork_child(unsigned *seed) {
  pid_t child = -1;
  if (pick(seed, 4) == 0) {
    if (posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ)) return;
  } else if ((child = fork()) == 0) {
    live_as_child(seed);
  }
  if (child < 0) return;
  int status = 0;
  while (waitpid(child, &status, 0) != child) CHECK(errno == EINTR);
  if (status != 0) printf("a child ended with status %#x\n", (unsigned)status);
  CHECK(status == 0);
  counts.forks++;
}

// The first load of the one that needs executable stacks is what counts, so it comes at any time.
void load_library(unsigned *seed) {
  bool executable = pick(seed, 40) == 0;
  void *library = dlopen(executable ? "executable_stack32.so" : "soak_plugin.so", RTLD_NOW);
  if (library == NULL) return;
  int (*run)(void) = dlsym(library, executable ? "run_on_stack" : "run_plugin");
  CHECK(run != NULL && run() == 42);
  usleep(pick(seed, 3000));
  CHECK(dlclose(library) == 0);
  counts.loads++;
}

static void write_report(void) {
  int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  CHECK(nowhere >= 0);
  if (API(headroom_write_report)(nowhere) == 0) counts.reports++;
  close(nowhere);
}

void reinstall(unsigned *seed) {
  if (getenv("SOAK_INSTALL") == NULL) return;
  API(headroom_uninstall)();
  usleep(pick(seed, 5000));
  API(headroom_install)();
}

void call_api(unsigned *seed) {
  headroom_sizes sizes;
  API(headroom_get_sizes)(&sizes, sizeof sizes);
  unsigned choice = pick(seed, 16);
  if (choice == 0) write_report();
  if (choice == 1) API(headroom_save_profile)();
  if (choice == 2) API(headroom_set)("min-stack", pick(seed, 2) ? "128K" : "160K");
  if (choice == 3 && visit_java) API(headroom_shrink_heap)((size_t)sizes.heap_limit - 2 * MB);
  if (choice == 4 && !visit_java) reinstall(seed);
  if (choice == 3 && !visit_java) {
    API(headroom_set_enabled)(0);
    usleep(pick(seed, 5000));
    API(headroom_set_enabled)(1);
  }
}

void any_errand(unsigned *seed) {
  static void (*const errands[])(unsigned *) = {fork_child,   call_api,       load_library,
                                                load_library, allocate_large, allocate_large};
  errands[pick(seed, sizeof errands / sizeof *errands)](seed);
}
