// For test programs: checks, crowds of parked threads, and the state of the address space.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
enum { MOST_THREADS = 20000 };

#define CHECK(condition)                                                                         \
  ((condition) ? (void)0                                                                         \
               : (printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), fflush(stdout), \
                  _exit(1)))

static inline size_t mapped_bytes(void) {
  char text[64] = "";
  int fd = open("/proc/self/statm", O_RDONLY);
  CHECK(fd >= 0 && read(fd, text, sizeof text - 1) > 0);
  close(fd);
  return strtoul(text, NULL, 10) * (size_t)getpagesize();
}

static inline void *reserve(size_t size) {
  void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

// Leaves `room` bytes of addresses: a 32-bit process is really filled, a 64-bit one gets RLIMIT_AS.
static inline void leave_room(size_t room) {
  if (sizeof(long) == 8) {
    struct rlimit limit = {mapped_bytes() + room, RLIM_INFINITY};
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    return;
  }
  void *kept = reserve(room);
  CHECK(kept != NULL);
  for (size_t size = 1024 * MB; size >= 64 * KB; size /= 2) {
    while (reserve(size) != NULL) continue;
  }
  munmap(kept, room);
}

static inline uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline void await(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0) continue;
}

// Threads that each call crowd_park() and stay there until the crowd is dismissed.
typedef struct {
  pthread_t threads[MOST_THREADS];
  size_t count;
  int error; // of the last pthread_create
  sem_t arrived, dismissed;
} crowd;

static inline void crowd_park(crowd *people) {
  sem_post(&people->arrived);
  await(&people->dismissed);
}

static inline void *just_park(void *people) {
  crowd_park(people);
  return NULL;
}

// Starts up to `count` more, one at a time, and returns how many started. A routine is a family.
static inline size_t crowd_add(crowd *people, size_t count, void *(*routine)(void *)) {
  if (people->count == 0) {
    sem_init(&people->arrived, 0, 0);
    sem_init(&people->dismissed, 0, 0);
  }
  size_t started = 0;
  for (; started < count && people->count < MOST_THREADS; started++, people->count++) {
    people->error = pthread_create(&people->threads[people->count], NULL, routine, people);
    if (people->error != 0) break;
    await(&people->arrived);
  }
  return started;
}

static inline void crowd_dismiss(crowd *people) {
  for (size_t i = 0; i < people->count; i++) sem_post(&people->dismissed);
  while (people->count > 0) CHECK(pthread_join(people->threads[--people->count], NULL) == 0);
}
