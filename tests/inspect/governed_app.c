// A program that installs Headroom or is run under it: `governed_app SCENE`.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "headroom.h"
#include "inspect/subject.h"

#ifdef SYS_mmap2
#define SYS_MAP SYS_mmap2
#else
#define SYS_MAP SYS_mmap
#endif

enum { MOST_THREADS = 3000, KB = 1024 };

static sem_t started, alerted;

static void *push_handler(void *index) {
  set_name("push-%ld", (long)index);
  sem_post(&started);
  return park();
}

static void *forgotten(void *index) {
  set_name("forgotten-%ld", (long)index);
  sem_post(&started);
  return NULL;
}

// Not inlined, so that the report can name it.
static __attribute__((noinline)) long deliver(void *(*volatile routine)(void *),
                                              volatile long count) {
  long made = 0;
  for (pthread_t thread; made < count && pthread_create(&thread, NULL, routine, (void *)made) == 0;
       made++)
    sem_wait(&started);
  return made;
}

static void print_alert(const headroom_alert *alert, void *context) {
  printf("%s %s %s\n", (const char *)context, alert->kind == HEADROOM_STORM ? "storm" : "leak",
         alert->family);
  fflush(stdout);
  sem_post(&alerted);
}

static void print_report(void) {
  char *report = headroom_report();
  if (report == NULL) abort();
  fputs(report, stdout);
  fflush(stdout);
  free(report);
}

static void take_every_address(void) {
  for (size_t size = 1 << 30; size >= 4 * KB; size /= 2) {
    // The raw call, which Headroom does not see fail.
    while (syscall(SYS_MAP, 0L, size, 0L, MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L) != -1) continue;
  }
}

// One family only grows, one leaves its threads unjoined, and one is joined in batches.
static void leak_slowly(void) {
  enum { BATCH = 20 };
  for (int alerts = 0; alerts < 2; alerts += sem_trywait(&alerted) == 0) {
    pthread_t batch[BATCH];
    for (int i = 0; i < BATCH; i++) batch[i] = start(forgotten, i, 64 * KB);
    for (int i = 0; i < BATCH; i++) sem_wait(&started);
    deliver(push_handler, 2);
    deliver(forgotten, 2);
    usleep(400 * 1000);
    for (int i = 0; i < BATCH; i++) pthread_join(batch[i], NULL);
  }
}

static void *report_on_a_small_stack(void *unused) {
  if (headroom_write_report(STDOUT_FILENO) != 0) abort();
  return unused;
}

static void *report_to(void *fd) {
  headroom_write_report((int)(long)fd);
  abort();
}

// Returns once a thread is stuck in the middle of a report, on a pipe that nobody reads.
static void block_a_report(void) {
  int ends[2];
  if (pipe(ends) != 0 || fcntl(ends[1], F_SETPIPE_SZ, 4 * KB) < 0) abort();
  deliver(push_handler, 50);
  start(report_to, ends[1], 0);
  poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1);
}

static void *churn(void *unused) {
  for (;;) pthread_join(start(forgotten, 0, 0), NULL);
  return unused;
}

static void unlisten_and_leave(void) {
  for (unsigned i = 0; i < 100; i++) {
    headroom_listen(print_alert, "heard");
    usleep(i % 2 * 1000);
    headroom_listen(NULL, NULL);
  }
  pthread_exit(NULL);
}

int main(int argc, char **argv) {
  const char *scene = argc > 1 ? argv[1] : "";
  sem_init(&started, 0, 0);
  sem_init(&alerted, 0, 0);
  if (getenv("INSTALL") && headroom_install() != NULL) abort();
  if (getenv("UNDUMPABLE")) prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
  if (strcmp(scene, "unlisten") == 0) unlisten_and_leave();
  deliver(push_handler, 5);

  if (strcmp(scene, "wait") == 0) {
    deliver(forgotten, 3);
    for (;; deliver(push_handler, number(argv[2]))) tell_and_wait("ready");
  } else if (strcmp(scene, "report") == 0) {
    usleep(50 * 1000);
    print_report();
    pthread_join(start(report_on_a_small_stack, 0, (size_t)sysconf(_SC_THREAD_STACK_MIN)), NULL);
  } else if (strcmp(scene, "storm") == 0) {
    headroom_listen(print_alert, "heard");
    deliver(push_handler, 150);
    sem_wait(&alerted);
  } else if (strcmp(scene, "leak") == 0) {
    headroom_listen(print_alert, "heard");
    leak_slowly();
    print_report();
  } else if (strcmp(scene, "die") == 0) {
    deliver(push_handler, MOST_THREADS);
    _exit(3);
  } else if (strcmp(scene, "blocked") == 0) {
    block_a_report();
    print_report();
    deliver(push_handler, MOST_THREADS);
    _exit(3);
  } else if (strcmp(scene, "no-memory") == 0) {
    deliver(push_handler, 200);
    take_every_address();
    static void *volatile kept;
    while ((kept = malloc(KB)) != NULL) continue;
    _exit(errno == ENOMEM ? 3 : 4);
  } else if (strcmp(scene, "churn") == 0) {
    start(churn, 0, 0);
    for (int i = 0; i < 100; i++) print_report();
  }
  return 0;
}
