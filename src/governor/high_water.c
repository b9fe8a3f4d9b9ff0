#include "governor/high_water.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "governor/state.h"
#include "os/pages.h"
#include "os/sys.h"

// A recursion that is stopped by a runtime, not by the guard, ends within this of the limit.
#define END_OF_STACK (32 * HR_KB)
// A stack that is used again keeps no more than this of its last owner's pages, below the TLS.
#define MOST_RESIDUE (24 * HR_KB)
enum { SWAPPABLE_AGE_MS = 100, PAGES_AT_ONCE = 1024 };

atomic_bool hr_measuring;

// The deepest mark so far: how deep a residue can be.
static atomic_size_t deepest;

typedef struct {
  uintptr_t limit, high; // both 0 if they are not known
} range;

// Only differences matter, and they need not be exact.
static uint32_t milliseconds(void) { return (uint32_t)(hr_sys_coarse_now() >> 20); }

// Asking libc about a stack of its own would allocate. The estimate errs upwards, by a page at
// most.
static range stack_of(const hr_thread *thread) {
  if (thread->stack.high != 0) return (range){thread->stack.limit, thread->stack.high};
  const hr_asked *asked = &thread->family->asked;
  if (thread->watch.top == 0 || (asked->untouchable && !asked->of_runtime)) return (range){0};
  return (range){thread->watch.top - (asked->span - asked->guard), thread->watch.top};
}

// Only pages below its family's mark can tell anything new.
static uintptr_t known_mark(const hr_thread *thread, range stack) {
  size_t peak = thread->family->use.peak;
  return peak < stack.high - stack.limit ? stack.high - peak : stack.limit;
}

static struct rusage own_usage(void) {
  struct rusage usage = {.ru_minflt = 1};
  getrusage(RUSAGE_THREAD, &usage);
  return usage;
}

// Each of these three gives the lowest touched page of [start, end), or `end`.
static uintptr_t lowest_resident(uintptr_t start, uintptr_t end) {
  size_t page = hr_page_size();
  for (size_t count; start < end; start += count * page) {
    unsigned char resident[PAGES_AT_ONCE] = {0};
    count = (end - start) / page < PAGES_AT_ONCE ? (end - start) / page : PAGES_AT_ONCE;
    hr_syscall(SYS_mincore, start, count * page, resident);
    const unsigned char *first = memchr(resident, 1, count);
    if (first != NULL) return start + (size_t)(first - resident) * page;
  }
  return end;
}

static uintptr_t lowest_written(uintptr_t start, uintptr_t end) {
  char bytes[HR_KB];
  for (; start < end; start += sizeof bytes) {
    if (!hr_pages_read(bytes, start, sizeof bytes)) continue;
    if (bytes[0] != 0 || memcmp(bytes, bytes + 1, sizeof bytes - 1) != 0) break;
  }
  return hr_page_down(start);
}

// mincore takes a page in swap for untouched, and pagemap is closed to a non-dumpable process.
// There the pages are asked back, which zram does at once. From a disk they may still be on their
// way, so the contents are read.
static uintptr_t lowest_despite_swap(uintptr_t start, uintptr_t end, bool may_touch) {
  long pagemap = hr_sys_open("/proc/thread-self/pagemap");
  if (pagemap >= 0) {
    hr_sys_close(pagemap);
    return hr_pages_lowest_touched(start, end);
  }
  long reads = own_usage().ru_inblock;
  bool back = hr_syscall(SYS_madvise, start, end - start, MADV_WILLNEED) == 0 &&
              own_usage().ru_inblock == reads;
  end = lowest_resident(start, end);
  return back || !may_touch ? end : lowest_written(start, end);
}

static bool swap_is_in_use(void) {
  struct sysinfo system;
  return sysinfo(&system) != 0 || system.freeswap != system.totalswap;
}

// A thread that used up all the stack it asked for was running away, which no size would cure.
static bool note_mark(hr_thread *thread, range stack, uintptr_t lowest) {
  hr_family *family = thread->family;
  size_t used = stack.high - lowest, full = family->asked.span - family->asked.guard;
  size_t margin = full / 8 < END_OF_STACK ? full / 8 : END_OF_STACK;
  if (used > deepest) deepest = used;
  if (used <= family->use.peak) return false;
  if (used + margin >= full && lowest <= stack.limit + margin) {
    family->use.ran_away = true;
    return false;
  }
  family->use.peak = used;
  hr_family_note_use(family, used, 0);
  return true;
}

static void count_members(hr_family *family) {
  if (family->members > family->use.most_members) {
    family->use.most_members = (uint32_t)family->members;
  }
}

void hr_high_water_note_top(hr_thread *self) {
  uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
  if (self->stack.high == 0) self->watch.top = hr_page_down(sp + hr_governor.top_overhead);
}

void hr_high_water_begin(hr_thread *self) {
  if (!hr_measuring) return;
  uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
  self->watch.born_ms = milliseconds();
  hr_enter();
  count_members(self->family);
  range stack = stack_of(self);
  size_t peak = self->family->use.peak;
  // What an earlier thread left on this stack would count as this one's.
  uintptr_t end = hr_page_down(sp - HR_KB), start = end - hr_page_up(MOST_RESIDUE);
  if (start < stack.limit) start = stack.limit;
  if (stack.high != 0 && peak < deepest && stack.high - peak > start && start < end) {
    hr_pages_advise(start, end - start, MADV_DONTNEED);
  }
  hr_leave();
}

bool hr_high_water_has_faulted(void) {
  struct rusage usage = own_usage();
  return usage.ru_minflt != 0 || usage.ru_majflt != 0;
}

bool hr_high_water_end(hr_thread *self) {
  hr_enter();
  self->pinned = self->watch.measured = true;
  hr_list_remove(&self->link);
  range stack = stack_of(self);
  uintptr_t mark = known_mark(self, stack);
  hr_leave();
  bool may_be_swapped =
      milliseconds() - self->watch.born_ms >= SWAPPABLE_AGE_MS && swap_is_in_use();
  uintptr_t lowest = may_be_swapped ? lowest_despite_swap(stack.limit, mark, true)
                                    : lowest_resident(stack.limit, mark);
  if (lowest == mark) return false;
  hr_enter();
  bool rose = note_mark(self, stack, lowest);
  hr_leave();
  return rose;
}

bool hr_high_water_survey(bool last) {
  bool swap = swap_is_in_use(), rose = false;
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (thread->state != HR_THREAD_RUNNING || thread->watch.measured) continue;
    count_members(thread->family);
    range stack = stack_of(thread);
    uintptr_t mark = known_mark(thread, stack);
    uintptr_t lowest =
        swap ? lowest_despite_swap(stack.limit, mark, last) : lowest_resident(stack.limit, mark);
    if (lowest < mark) rose |= note_mark(thread, stack, lowest);
  }
  return rose;
}
