// The name that the threads of one job share.
#pragma once

#include <stddef.h>

// Writes `name` with each run of digits as one '#', so that "pool-3-thread-12" becomes
// "pool-#-thread-#", and without the zero-width spaces that Booster adds. `size` counts the NUL,
// and a longer result is cut.
void hr_family_name(const char *name, char *family, size_t size);
