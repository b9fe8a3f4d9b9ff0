#pragma once
#include <linux/resource.h>
#include <sys/time.h>

typedef unsigned long rlim_t;

int getrlimit(int, struct rlimit *);
int setrlimit(int, const struct rlimit *);
int getrlimit64(int, struct rlimit64 *);
int getrusage(int, struct rusage *);
int getpriority(int, id_t);
int setpriority(int, id_t, int);
