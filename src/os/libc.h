// Where glibc, musl and bionic differ over threads and malloc.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GLIBC__)
#define HR_LIBC_STACK_CACHE ((size_t)40 << 20) // dead stacks that libc would keep mapped
#else
#define HR_LIBC_STACK_CACHE ((size_t)0)
#endif

// 64-bit Android has addresses to spare, and bionic tags and shadows only stacks that it mapped.
#if defined(__ANDROID__) && defined(__LP64__)
#define HR_OWNS_STACKS false
#else
#define HR_OWNS_STACKS true
#endif

// In a full 32-bit space glibc finds no megabyte for a new heap, and maps a page for each block.
#if defined(__GLIBC__) && __SIZEOF_LONG__ == 4
#define HR_LIBC_PAGE_PER_BLOCK 1
#else
#define HR_LIBC_PAGE_PER_BLOCK 0
#endif

// A pthread_create call's attributes, with libc's defaults filled in.
typedef struct {
  pthread_attr_t attributes;
  size_t size;        // the stack that was asked for
  size_t guard;       // the guard that was asked for
  size_t span;        // what libc would map for both
  bool explicit_size; // the caller chose the size
  bool supplied;      // the caller brought a stack
  bool detached;
  bool defaults; // the caller passed no attributes
} hr_attributes;

// False if libc cannot give its defaults. Otherwise hr_attributes_end() must follow.
bool hr_attributes_read(const pthread_attr_t *given, hr_attributes *read);
void hr_attributes_end(hr_attributes *read);

// A stack as pthread_getattr_np describes it.
typedef struct {
  uintptr_t base;
  size_t size, guard;
} hr_bounds;

// How libc would describe the usable range [limit, high) above a guard of `guard` bytes.
hr_bounds hr_libc_bounds(uintptr_t limit, uintptr_t high, size_t guard);
void hr_attributes_set_bounds(pthread_attr_t *attributes, hr_bounds bounds);

// As pthread_key_create, but it avoids the low keys: those are shared with any second libc that
// dlmopen loads, and key 0 is what a program uses when it forgets to create one.
bool hr_libc_create_key(pthread_key_t *key, void (*destructor)(void *));

// About what libc takes from the top of each stack, for static TLS and its thread block. It takes
// the loader's lock.
size_t hr_libc_top_overhead(void);

// The size of a live block, or 0 for NULL. `allocator` is a function of the allocator that owns it;
// if that one cannot tell, this gives a page.
size_t hr_libc_block_size(void *block, uintptr_t allocator);

// The end of the heap that malloc grows with brk, or 0 if it does not.
uintptr_t hr_libc_heap_end(void);

// Gives malloc's free memory back to the system. It takes malloc's locks.
void hr_libc_release_free_memory(void);

// If glibc's malloc arenas could take over a quarter of RLIMIT_AS, keeps them within an eighth,
// unless the user has set their number.
void hr_libc_cap_arenas(void);
