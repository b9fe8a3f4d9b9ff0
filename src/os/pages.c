#include "os/pages.h"

#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "os/sys.h"

#ifdef SYS_mmap2
#define HR_SYS_MMAP SYS_mmap2
#else
#define HR_SYS_MMAP SYS_mmap
#endif

size_t hr_page_size(void) {
  static atomic_size_t known;
  if (known == 0) known = getauxval(AT_PAGESZ);
  return known;
}

static uintptr_t reserve_near(uintptr_t hint, size_t size) {
  long start = hr_syscall(HR_SYS_MMAP, hint, size, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  return hr_sys_failed(start) ? 0 : (uintptr_t)start;
}

uintptr_t hr_pages_reserve(size_t size) { return reserve_near(0, size); }

void *hr_pages_allocate(size_t size) {
  long start =
      hr_syscall(HR_SYS_MMAP, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return hr_sys_failed(start) ? NULL : (void *)start;
}

// By hint, since kernels before 4.17 ignore MAP_FIXED_NOREPLACE.
bool hr_pages_reserve_at(uintptr_t start, size_t size) {
  uintptr_t placed = reserve_near(start, size);
  if (placed != 0 && placed != start) hr_pages_unmap(placed, size);
  return placed != 0 && placed == start;
}

bool hr_pages_protect(uintptr_t start, size_t size, int access) {
  return hr_syscall(SYS_mprotect, start, size, access) == 0;
}

bool hr_pages_unmap(uintptr_t start, size_t size) {
  return hr_syscall(SYS_munmap, start, size) == 0;
}

void hr_pages_advise(uintptr_t start, size_t size, int advice) {
  hr_syscall(SYS_madvise, start, size, advice);
}

enum { PAGES_AT_ONCE = 256 };

// The index of the first touched one of `count` pages; `count` if there is none, and 0 on failure.
static size_t first_touched(long pagemap, uintptr_t start, size_t count) {
  uint64_t entries[PAGES_AT_ONCE] = {0};
  size_t i = 0;
  if (pagemap >= 0) {
    if (hr_sys_read(pagemap, entries, count * sizeof *entries) != (long)(count * sizeof *entries)) {
      return 0;
    }
    while (i < count && entries[i] >> 62 == 0) i++; // neither present nor swapped
  } else {
    const unsigned char *resident = (unsigned char *)entries;
    if (hr_syscall(SYS_mincore, start, count * hr_page_size(), entries) != 0) return 0;
    while (i < count && (resident[i] & 1) == 0) i++;
  }
  return i;
}

uintptr_t hr_pages_lowest_touched(uintptr_t start, uintptr_t end) {
  size_t page = hr_page_size();
  long pagemap = hr_sys_open("/proc/thread-self/pagemap");
  if (pagemap >= 0 && hr_syscall(SYS_lseek, pagemap, start / page * 8, SEEK_SET) < 0) end = start;
  while (start < end) {
    size_t count = (end - start) / page < PAGES_AT_ONCE ? (end - start) / page : PAGES_AT_ONCE;
    size_t untouched = first_touched(pagemap, start, count);
    start += untouched * page;
    if (untouched < PAGES_AT_ONCE) break;
  }
  if (pagemap >= 0) hr_sys_close(pagemap);
  return start;
}

bool hr_pages_read(void *copy, uintptr_t start, size_t size) {
  struct iovec to = {copy, size}, from = {(void *)start, size};
  return hr_syscall(SYS_process_vm_readv, hr_syscall(SYS_gettid), &to, 1, &from, 1) == (long)size;
}

hr_space hr_space_bounds(void) {
  enum { ADDRESS_SPACE_LIMIT = 9 }; // RLIMIT_AS
  const uint64_t gib = UINT64_C(1) << 30;
  // The kernel puts these bytes on the first stack, which ends the address space.
  uint64_t existing = (getauxval(AT_RANDOM) + gib - 1) / gib * gib;
#if defined(__arm__) // a 32-bit kernel keeps the last 16 MB before its own half for its modules
  if (existing < 4 * gib) existing -= gib / 64;
#endif
  uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};
  hr_syscall(SYS_prlimit64, 0, ADDRESS_SPACE_LIMIT, NULL, limits);
  bool limited = limits[0] < existing;
  return (hr_space){.size = limited ? limits[0] : existing, .limited = limited};
}

bool hr_space_measure(hr_space *space) {
  char text[32];
  // The process's own file reads as zeroes once its first thread has exited.
  if (hr_sys_read_file("/proc/thread-self/statm", text, sizeof text) <= 0 &&
      hr_sys_read_file("/proc/self/statm", text, sizeof text) <= 0) {
    return false;
  }
  uint64_t used = 0;
  for (const char *digit = text; *digit >= '0'; digit++)
    used = used * 10 + (uint64_t)(*digit - '0');
  used *= hr_page_size();
  *space = hr_space_bounds();
  space->room = space->size > used ? space->size - used : 0;
  return used != 0;
}
