// The wrappers of mmap and the malloc family. Each costs a call that succeeds one test.
#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

#include "art/heap.h"
#include "governor/early.h"
#include "governor/planner.h"
#include "governor/state.h"
#include "hook/wrappers.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define COLD __attribute__((cold, noinline))

// glibc always maps a block this large by itself, and resizes it with mremap.
#define ALWAYS_MAPPED (32 * HR_MB)

// Evaluates `attempt` again for as long as `failed` holds and the planner makes room.
#define RESCUE(request, attempt, failed)                    \
  do {                                                      \
    while ((failed) && hr_make_room(&(request))) (attempt); \
    if (!(failed)) hr_request_met(&(request));              \
  } while (0)

static hr_request for_mapping(const char *call, size_t length, bool placed) {
  return (hr_request){.call = call, .bytes = hr_page_up(length), .placed = placed};
}

static inline void *grown(void *result, size_t bytes) {
  hr_early_note(bytes);
  return result;
}

#define MAP(name)                                                                    \
  int saved_errno = errno;                                                           \
  void *start = HR_NEXT(name)(address, length, access, flags, fd, offset);           \
  if (LIKELY(start != MAP_FAILED)) return grown(start, length);                      \
  hr_request request = for_mmap(HR_CALLER, length, flags, fd);                       \
  RESCUE(request, start = HR_NEXT(name)(address, length, access, flags, fd, offset), \
         start == MAP_FAILED && errno == ENOMEM);                                    \
  if (start != MAP_FAILED) errno = saved_errno;                                      \
  return start

COLD static hr_request for_mmap(uintptr_t caller, size_t length, int flags, int fd) {
  enum { FIXED_NOREPLACE = 0x100000 };
  if (fd < 0) hr_heap_expect(caller, length);
  return for_mapping("mmap", length, (flags & (MAP_FIXED | FIXED_NOREPLACE)) != 0);
}

void *HR_WRAPPER(mmap, void *address, size_t length, int access, int flags, int fd, off_t offset) {
  MAP(mmap);
}

#if defined(__GLIBC__) || defined(__ANDROID__)
void *HR_WRAPPER(mmap64, void *address, size_t length, int access, int flags, int fd,
                 int64_t offset) {
  MAP(mmap64);
}
#endif

void *HR_WRAPPER(mremap, void *old, size_t old_length, size_t length, int flags, ...) {
  va_list list;
  va_start(list, flags);
  void *wanted = (flags & ~MREMAP_MAYMOVE) != 0 ? va_arg(list, void *) : NULL;
  va_end(list);
  int saved_errno = errno;
  void *start = HR_NEXT(mremap)(old, old_length, length, flags, wanted);
  // Without MREMAP_MAYMOVE, ENOMEM is the everyday way to say that the neighbour is in the way.
  if (start != MAP_FAILED || flags != MREMAP_MAYMOVE || length <= old_length) return start;
  hr_request request =
      for_mapping("mremap", sizeof(long) == 8 ? length - old_length : length, false);
  RESCUE(request, start = HR_NEXT(mremap)(old, old_length, length, flags),
         start == MAP_FAILED && errno == ENOMEM);
  if (start != MAP_FAILED) errno = saved_errno;
  return start;
}

int HR_WRAPPER(munmap, void *start, size_t length) {
  int result = HR_NEXT(munmap)(start, length);
  if (hr_governor.follow_frees && result == 0) hr_pressure_note_unmap((uintptr_t)start, length);
  return result;
}

#if !defined(__ANDROID__)
static hr_request for_block(size_t size, size_t alignment) {
  bool absurd = size > PTRDIFF_MAX || alignment > PTRDIFF_MAX / 2;
  return (hr_request){.call = "malloc",
                      .bytes = absurd ? 0 : hr_page_up(size + alignment + 2 * sizeof(size_t)),
                      .slack = HR_ALLOCATOR_SLACK,
                      .may_allocate = true};
}

COLD static void *rescue_one(void *(*next)(size_t), size_t size) {
  void *block = NULL;
  hr_request request = for_block(size, 0);
  RESCUE(request, block = next(size), block == NULL && errno == ENOMEM);
  return block;
}

COLD static void *rescue_two(void *(*next)(size_t, size_t), size_t a, size_t b,
                             hr_request request) {
  void *block = NULL;
  RESCUE(request, block = next(a, b), block == NULL && errno == ENOMEM);
  return block;
}

COLD static void *finish_malloc(hr_call_malloc *next, void *block, size_t size) {
  return block != NULL ? grown(block, size) : rescue_one(next, size);
}

void *HR_WRAPPER(malloc, size_t size) {
  void *block = HR_HOT_NEXT(malloc)(size);
  if (LIKELY(block != NULL) && LIKELY(size < HR_EARLY_NOTABLE)) return block;
  return finish_malloc(HR_HOT_NEXT(malloc), block, size);
}

COLD static void *rescue_calloc(hr_call_calloc *next, size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total)) return NULL;
  return rescue_two(next, count, size, for_block(total, 0));
}

void *HR_WRAPPER(calloc, size_t count, size_t size) {
  void *block = HR_NEXT(calloc)(count, size);
  return LIKELY(block != NULL) ? grown(block, count * size)
                               : rescue_calloc(HR_NEXT(calloc), count, size);
}

COLD static void *rescue_realloc(hr_call_realloc *next, void *old, size_t size) {
  void *block = NULL;
  size_t held = sizeof(long) == 8 ? hr_libc_block_size(old, (uintptr_t)next) : 0;
  bool by_mremap = held >= ALWAYS_MAPPED && held < size;
  hr_request request = for_block(by_mremap ? size - held : size, 0);
  if (by_mremap) request.slack += held;
  RESCUE(request, block = next(old, size), block == NULL && errno == ENOMEM);
  return block;
}

void *HR_WRAPPER(realloc, void *old, size_t size) {
  void *block = HR_NEXT(realloc)(old, size);
  return LIKELY(block != NULL) || size == 0 ? grown(block, size)
                                            : rescue_realloc(HR_NEXT(realloc), old, size);
}

COLD static void free_and_follow(hr_call_free *next, void *block) {
  size_t size = hr_libc_block_size(block, (uintptr_t)next);
  next(block);
  hr_pressure_note_free((uintptr_t)block, size);
}

void HR_WRAPPER(free, void *block) {
  if (LIKELY(!atomic_load_explicit(&HR_NEAR(hr_governor).follow_frees, memory_order_relaxed))) {
    HR_HOT_NEXT(free)(block);
  } else {
    free_and_follow(HR_HOT_NEXT(free), block);
  }
}

int HR_WRAPPER(posix_memalign, void **block, size_t alignment, size_t size) {
  int error = HR_NEXT(posix_memalign)(block, alignment, size);
  if (error == 0) hr_early_note(size);
  if (LIKELY(error != ENOMEM)) return error;
  hr_request request = for_block(size, alignment);
  RESCUE(request, error = HR_NEXT(posix_memalign)(block, alignment, size), error == ENOMEM);
  return error;
}

static void *align(void *(*next)(size_t, size_t), size_t alignment, size_t size) {
  void *block = next(alignment, size);
  return LIKELY(block != NULL) ? grown(block, size)
                               : rescue_two(next, alignment, size, for_block(size, alignment));
}

void *HR_WRAPPER(aligned_alloc, size_t alignment, size_t size) {
  return align(HR_NEXT(aligned_alloc), alignment, size);
}

void *HR_WRAPPER(memalign, size_t alignment, size_t size) {
  return align(HR_NEXT(memalign), alignment, size);
}

#if defined(__GLIBC__)
void *HR_WRAPPER(valloc, size_t size) {
  void *block = HR_NEXT(valloc)(size);
  return block != NULL ? block : rescue_one(HR_NEXT(valloc), size);
}
#endif

#if defined(__GLIBC__) && defined(HR_PRELOAD)
void *HR_WRAPPER(pvalloc, size_t size) {
  void *block = HR_NEXT(pvalloc)(size);
  return block != NULL ? block : rescue_one(HR_NEXT(pvalloc), size);
}
#endif
#endif
