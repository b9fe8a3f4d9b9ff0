// The wrappers that bring calls to the governor, and the functions that they call on to.
//
// A front end routes each call of calls.def to hr_wrap_NAME, and fills in hr_next.
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

// In the preloaded library each wrapper is exported under the name of what it wraps.
#ifdef HR_PRELOAD
#define HR_SYMBOL(name) __asm__(#name) __attribute__((visibility("default")))
#else
#define HR_SYMBOL(name)
#endif

#define HR_CALL(result, name, parameters) result hr_wrap_##name parameters HR_SYMBOL(name);
#include "hook/calls.def"
#undef HR_CALL

typedef struct {
#define HR_CALL(result, name, parameters) result(*name) parameters;
#include "hook/calls.def"
#undef HR_CALL
} hr_next_calls;

extern hr_next_calls hr_next __attribute__((visibility("hidden")));

// The next definition of a function. A preloaded wrapper may be called before any constructor.
#ifdef HR_PRELOAD
void *hr_resolve(void *slot, const char *name) __attribute__((cold));
#define HR_NEXT(name)                        \
  (__builtin_expect(hr_next.name != NULL, 1) \
       ? hr_next.name                        \
       : (__typeof__(hr_next.name))hr_resolve(&hr_next.name, #name))
#else
#define HR_NEXT(name) hr_next.name
#endif

#define HR_CALLER ((uintptr_t)__builtin_return_address(0))
