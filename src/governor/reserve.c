#include "governor/reserve.h"

#include "governor/thread.h"
#include "os/pages.h"

#define LARGEST_PIECE HR_MB
#define SMALLEST_PIECE (64 * HR_KB)
#define MOST_HELD (HR_LIBC_PAGE_PER_BLOCK ? 4 * HR_RESERVE_SIZE : HR_RESERVE_SIZE)
#define LAST_SHARE HR_MB // which only the final refusal lets go

// Each is a start, with the size in units of SMALLEST_PIECE in its low bits.
static uintptr_t pieces[MOST_HELD / SMALLEST_PIECE];
enum { SIZE_BITS = 0xfff };
static size_t count, held;

// A collector may allocate a block for each thread: ART 14 copies its list of them.
static size_t full_size(void) {
  uint64_t wanted = HR_RESERVE_SIZE / 4 + (uint64_t)hr_threads.alive * hr_page_size();
  return wanted < HR_RESERVE_SIZE ? HR_RESERVE_SIZE
         : wanted < MOST_HELD     ? (size_t)wanted
                                  : MOST_HELD;
}

static size_t due(void) {
  // Where threads only start smaller, each page held costs new threads, so it stays small.
  uint64_t share = hr_threads.reclaimed / 16 < HR_MB ? hr_threads.reclaimed / 16 : HR_MB;
  if (share < hr_threads.trimmed / 4) share = hr_threads.trimmed / 4;
  return (share < full_size() ? (size_t)share : full_size()) & ~(SMALLEST_PIECE - 1);
}

size_t hr_reserve_held(void) { return held; }

size_t hr_reserve_missing(void) { return due() > held ? due() - held : 0; }

size_t hr_reserve_spendable(void) {
  size_t kept = due() / 4 < LAST_SHARE ? due() / 4 : LAST_SHARE;
  return held > kept ? held - kept : 0;
}

bool hr_reserve_fill(void) {
  for (size_t size = LARGEST_PIECE; size >= SMALLEST_PIECE;) {
    uintptr_t start = size <= hr_reserve_missing() ? hr_pages_reserve(size) : 0;
    if (start == 0) {
      size /= 2;
      continue;
    }
    pieces[count++] = start | size / SMALLEST_PIECE;
    held += size;
  }
  return hr_reserve_missing() == 0;
}

void hr_reserve_release(size_t bytes) {
  for (size_t released = 0; released < bytes && count > 0;) {
    size_t size = (pieces[--count] & SIZE_BITS) * SMALLEST_PIECE;
    hr_pages_unmap(pieces[count] & ~(uintptr_t)SIZE_BITS, size);
    released += size;
    held -= size;
  }
}

void hr_reserve_abandon(void) { count = held = 0; }
