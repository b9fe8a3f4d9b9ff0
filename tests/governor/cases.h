// For test programs that run one named case: stack probes, the governor's counters, and main().
#pragma once

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/uio.h>

#include "headroom.h"
#include "support/crowd.h"

// All zeroes without Headroom.
static inline headroom_stats stats(void) {
  static void (*get)(headroom_stats *, size_t);
  if (get == NULL) get = dlsym(RTLD_DEFAULT, "headroom_get_stats");
  headroom_stats now = {0};
  if (get != NULL) get(&now, sizeof now);
  return now;
}

// The bytes from `inside` down to its stack's guard. It touches none of them.
static inline size_t room_below(const volatile void *inside) {
  FILE *maps = fopen("/proc/self/maps", "r");
  CHECK(maps != NULL);
  char line[512], *rest = NULL;
  uintptr_t address = (uintptr_t)inside, lowest = 0, last_end = 0;
  while (fgets(line, sizeof line, maps) != NULL) {
    uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
    if (start != last_end) lowest = start;
    if (rest[2] != 'w') lowest = end;
    last_end = end;
    if (address >= start && address < end) break;
  }
  fclose(maps);
  return address - lowest;
}

static __thread sigjmp_buf *overflow_escape;
static __thread volatile size_t frames_deep;

static inline void escape_overflow(int signal) {
  (void)signal;
  siglongjmp(*overflow_escape, 1);
}

__attribute__((noinline, unused)) static void recurse(void) {
  volatile char frame[200];
  frame[0] = 1;
  if (++frames_deep != 0) recurse();
  frame[1] = frame[0];
}

// Recurses until the stack overflows, and returns the depth. One thread at a time.
static inline size_t depth_to_overflow(void) {
  static char signal_stack[64 << 10];
  sigjmp_buf escape;
  overflow_escape = &escape;
  stack_t ours = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, before;
  CHECK(sigaltstack(&ours, &before) == 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = escape_overflow, .sa_flags = SA_ONSTACK},
            NULL);
  frames_deep = 0;
  if (sigsetjmp(escape, 1) == 0) recurse();
  signal(SIGSEGV, SIG_DFL);
  sigaltstack(&before, NULL);
  overflow_escape = NULL;
  return frames_deep;
}

static inline void *on_thread(const pthread_attr_t *attributes, void *(*routine)(void *),
                              void *argument) {
  pthread_t thread;
  void *result = NULL;
  CHECK(pthread_create(&thread, attributes, routine, argument) == 0);
  CHECK(pthread_join(thread, &result) == 0);
  return result;
}

typedef struct {
  const char *name;
  void (*run)(void);
} test_case;

#define CASE(name) \
  { #name, name }

// Runs the case of that name, or with "--list" prints all their names.
static inline int run_case(const test_case *cases, const char *name) {
  static char buffer[4096];
  setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
  stats();
  bool list = strcmp(name, "--list") == 0;
  for (; cases->name != NULL; cases++) {
    if (list) puts(cases->name);
    if (strcmp(cases->name, name) != 0) continue;
    cases->run();
    return 0;
  }
  return !list;
}
