// Hears from glibc of each library that it loads, if this one is preloaded, linked or RTLD_GLOBAL.
#include <stdlib.h>

#include "governor/start.h"

#if defined(__GLIBC__)
// Each library's _init calls this if it exists: after glibc has made its own stacks executable for
// the library, and before the library's constructors. A wrapper of dlopen would come too late, and
// would change whose search path is used.
__attribute__((visibility("default"))) void __gmon_start__(void) { hr_governor_library_loaded(); }
#endif
