#pragma once
#include <linux/fcntl.h>
#include <linux/stat.h>
#include <sys/types.h>

int open(const char *, int, ...);
int openat(int, const char *, int, ...);
int fcntl(int, int, ...);
int posix_fallocate(int, off_t, off_t);
