// What the programs that get inspected share.
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static inline long number(const char *text) { return strtol(text, NULL, 10); }

static inline void set_name(const char *format, long index) {
  char name[32];
  snprintf(name, sizeof name, format, index);
  prctl(PR_SET_NAME, name, 0, 0, 0);
}

// A `stack` of 0 is the default size.
static inline int try_start(void *(*routine)(void *), long index, size_t stack, pthread_t *thread) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stack) pthread_attr_setstacksize(&attributes, stack);
  int error = pthread_create(thread, &attributes, routine, (void *)index);
  pthread_attr_destroy(&attributes);
  return error;
}

static inline pthread_t start(void *(*routine)(void *), long index, size_t stack) {
  pthread_t thread;
  if (try_start(routine, index, stack, &thread) != 0) abort();
  return thread;
}

static inline _Noreturn void *park(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  for (;;) pthread_cond_wait(&never, &mutex);
}

// Prints a line, and waits for one. The program ends when its input does, so none is left behind.
static inline void tell_and_wait(const char *line) {
  printf("%s\n", line);
  fflush(stdout);
  char c = 0;
  while (c != '\n') {
    if (read(STDIN_FILENO, &c, 1) != 1) _exit(0);
  }
}
