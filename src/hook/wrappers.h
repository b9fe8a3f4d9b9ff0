// The wrappers that bring calls to the governor, and the functions that they call on to.
//
// A front end routes each call of calls.def to hr_wrap_NAME, and fills in hr_next.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define HR_CALL(result, name, parameters) typedef result hr_call_##name parameters;
#include "hook/calls.def"
#undef HR_CALL

// The function that the loader binds each name to.
typedef struct {
#define HR_CALL(result, name, parameters) hr_call_##name *name;
#include "hook/calls.def"
#undef HR_CALL
} hr_next_calls;

extern hr_next_calls hr_next __attribute__((visibility("hidden")));

// A hidden global, for the fast paths. On 32-bit x86 gcc would find it by calling a function, which
// costs malloc and free 8%.
#if defined(__i386__) && !defined(__clang__)
#define HR_NEAR(global)                                                                   \
  (*__extension__({                                                                       \
    __typeof__(&(global)) address;                                                        \
    __asm__ volatile("call 1f\n 1: pop %0\n lea " #global "-1b(%0), %0" : "=r"(address)); \
    address;                                                                              \
  }))
#else
#define HR_NEAR(global) (global)
#endif

// A wrapper is defined as `RESULT HR_WRAPPER(name, parameters...)`. In its body, HR_NEXT(name) is
// where this call goes on to, and HR_CALLER the address that it returns to.
#ifdef HR_PRELOAD
// Each is exported under the name of what it wraps, and may be called before any constructor.
#define HR_WRAPPER(name, ...) hr_wrap_##name(__VA_ARGS__)
#define HR_SYMBOL(name) __asm__(#name) __attribute__((visibility("default")))
#define HR_CALLER ((uintptr_t)__builtin_return_address(0))
void *hr_resolve(void *slot, const char *name) __attribute__((cold));
#define HR_NEXT(name)                                       \
  (__builtin_expect(hr_next.name != NULL, 1) ? hr_next.name \
                                             : (hr_call_##name *)hr_resolve(&hr_next.name, #name))
// The same for malloc and free, where one test would show: until they are resolved, their places
// in hr_next hold functions that resolve them.
#define HR_HOT_NEXT(name) HR_NEAR(hr_next).name
#else
// A patched slot passes both, since it may lead on to another hooker: see got/lanes.h.
#define HR_WRAPPER(name, ...) \
  hr_wrap_##name(hr_call_##name *next_##name, uintptr_t caller __attribute__((unused)), __VA_ARGS__)
#define HR_SYMBOL(name)
#define HR_CALLER caller
#define HR_NEXT(name) next_##name
#define HR_HOT_NEXT(name) next_##name
#endif

#define HR_UNPACK(...) __VA_ARGS__
#define HR_CALL(result, name, parameters) \
  result HR_WRAPPER(name, HR_UNPACK parameters) HR_SYMBOL(name);
#include "hook/calls.def"
#undef HR_CALL
