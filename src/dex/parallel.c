#include "dex/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct tasks {
  void (*run)(void *context, size_t task, size_t worker);
  void *context;
  size_t count;
  atomic_size_t next, workers;
};

static void *work(void *argument) {
  struct tasks *tasks = argument;
  size_t worker = atomic_fetch_add(&tasks->workers, 1);
  for (size_t task; (task = atomic_fetch_add(&tasks->next, 1)) < tasks->count;) {
    tasks->run(tasks->context, task, worker);
  }
  return NULL;
}

void hr_run_tasks(size_t count, void (*run)(void *context, size_t task, size_t worker),
                  void *context) {
  struct tasks tasks = {.run = run, .context = context, .count = count};
  long processors = sysconf(_SC_NPROCESSORS_ONLN);
  pthread_t threads[HR_MAX_WORKERS];
  size_t workers = 1; // the caller is the first, and does it all if no thread starts
  while ((long)workers < processors && workers < HR_MAX_WORKERS && workers < count &&
         pthread_create(&threads[workers], NULL, work, &tasks) == 0) {
    workers++;
  }
  work(&tasks);
  while (--workers > 0) pthread_join(threads[workers], NULL);
}

void hr_keep_first(char **first, char *next) {
  if (*first == NULL) {
    *first = next;
  } else {
    free(next);
  }
}
