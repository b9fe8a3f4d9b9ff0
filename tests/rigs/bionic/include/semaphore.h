#pragma once
#include <time.h>

typedef struct {
  unsigned words[sizeof(long) == 8 ? 4 : 1];
} sem_t;

int sem_init(sem_t *, int, unsigned);
int sem_destroy(sem_t *);
int sem_post(sem_t *);
int sem_wait(sem_t *);
int sem_trywait(sem_t *);
int sem_timedwait(sem_t *, const struct timespec *);
