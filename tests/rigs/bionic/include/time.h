#pragma once
#include <linux/time.h>
#include <sys/types.h>

time_t time(time_t *);
int clock_gettime(clockid_t, struct timespec *);
int nanosleep(const struct timespec *, struct timespec *);
