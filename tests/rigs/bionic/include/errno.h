#pragma once
#include <linux/errno.h>

#define ENOTSUP EOPNOTSUPP
#define errno (*__errno())

int *__errno(void) __attribute__((const));
