// The hooks through which the patcher hears of new libraries.
//
// dlopen itself cannot be wrapped: the loader picks a namespace and a search path by who called it.
// From Android 8, libdl passes the caller on as an argument, so its calls to the loader are hooked,
// and a library is patched before dlopen returns. Elsewhere it is patched at the next dlsym, which
// is how a program, and ART, first reaches a library. Its constructors run unpatched in either
// case.
#pragma once

#include "hook/got/patcher.h"

enum { HR_LOAD_HOOKS = 3 };

// Writes up to HR_LOAD_HOOKS hooks that suit this loader, and returns their number. They call
// `loaded`, unless it is NULL, after patching what is new.
size_t hr_load_hooks(struct hr_got_hook *hooks, void (*loaded)(void));

// Bracket a walk of the libraries while these hooks may be in place. In the child of a fork that
// came during one, they do nothing.
void hr_loads_begin_walk(void);
void hr_loads_end_walk(void);
