// Stands in for what glibc's tests and their support library take from glibc's own build.
#pragma once

#include <limits.h>
#include <stdint.h>

#define TIMEOUTFACTOR 1
#define attribute_hidden __attribute__((visibility("hidden")))
#define libc_hidden_proto(name)
#define atomic_load_relaxed(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define atomic_store_relaxed(at, value) __atomic_store_n(at, value, __ATOMIC_RELAXED)

// Only the current version of each symbol is tested.
#define TEST_COMPAT(library, from, to) 0
#define compat_symbol_reference(library, local, symbol, version)

// These hold for x86 and x86-64.
#define _STACK_GROWS_DOWN 1
#define TCB_ALIGNMENT 64
#define STACK_CHK_GUARD (((uintptr_t *)__builtin_thread_pointer())[5])
#define SIGCANCEL 32
