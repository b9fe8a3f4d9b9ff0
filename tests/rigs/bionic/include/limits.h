// The compiler's own limits.h includes this one, and adds the limits of the integer types.
#pragma once
#include <linux/limits.h>

#define SSIZE_MAX __LONG_MAX__
