// The default floors, which `headroom explain` also needs for its estimates.
#pragma once

#include "os/pages.h"

#define HR_DEFAULT_MIN_STACK (128 * HR_KB)
#define HR_DEFAULT_HEAP_FLOOR (192 * HR_MB)

// CPython counts frames, 1,000 by default. The largest, in recursion through sorted(), need 2,464K.
#define HR_PYTHON_FLOOR (2624 * HR_KB)
