// Tells a test that there is one thread key fewer.
#pragma once

#include <limits.h>

enum { ALL_KEYS = PTHREAD_KEYS_MAX };
#undef PTHREAD_KEYS_MAX
#define PTHREAD_KEYS_MAX (ALL_KEYS - 1)
