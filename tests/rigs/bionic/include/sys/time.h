#pragma once
#include <time.h>

int gettimeofday(struct timeval *, struct timezone *);
