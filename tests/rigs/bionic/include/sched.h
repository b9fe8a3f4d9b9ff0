#pragma once
#include <linux/sched.h>
#include <sys/types.h>

#define SCHED_OTHER SCHED_NORMAL

struct sched_param {
  int sched_priority;
};

int sched_yield(void);
