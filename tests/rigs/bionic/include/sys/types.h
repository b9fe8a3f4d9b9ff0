#pragma once
#include <linux/types.h>
#include <stddef.h>
#include <stdint.h>

#define __BIONIC__ 1

typedef __kernel_ssize_t ssize_t;
typedef long off_t, time_t, clock_t, suseconds_t, pthread_t;
typedef int pid_t, clockid_t, pthread_key_t, pthread_once_t;
typedef uint32_t uid_t, gid_t, id_t, useconds_t, nlink_t;
typedef unsigned long ino_t;
typedef __kernel_mode_t mode_t;
#ifdef __LP64__
typedef long off64_t;
typedef uint64_t dev_t;
#else
typedef long long off64_t;
typedef uint32_t dev_t;
#endif
