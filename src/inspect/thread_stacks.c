// Each thread's stack: the mapping around its stack pointer, and how deep it has been touched.
#include <string.h>

#include "inspect/sort.h"
#include "inspect/steps.h"
#include "os/pages.h"
#include "os/sys.h"

enum { LARGEST_GUARD = 256 * 1024 };

static bool has_lower_stack(const void *a, const void *b) {
  return ((const hr_thread_view *)a)->stack_pointer < ((const hr_thread_view *)b)->stack_pointer;
}

void hr_snapshot_sort_by_stack(hr_snapshot *snapshot) {
  hr_sort(snapshot->sorted, snapshot->thread_count, has_lower_stack);
}

typedef struct {
  hr_thread_view **next, **end;
  hr_word guard_start, guard_end; // the inaccessible run that the last mapping ended
} stack_search;

static bool match_mapping(const hr_mapping *mapping, void *context) {
  stack_search *search = context;
  hr_word low = (hr_word)mapping->start, high = (hr_word)mapping->end;
  hr_word start = search->guard_end == low ? search->guard_start : low;
  search->guard_start = search->guard_end = high;
  if (mapping->access == 0) {
    if (high - low <= LARGEST_GUARD)
      search->guard_start = high - start <= LARGEST_GUARD ? start : low;
    return true;
  }

  while (search->next < search->end && (*search->next)->stack_pointer < low) search->next++;
  size_t sharers = 0;
  while (search->next + sharers < search->end && search->next[sharers]->stack_pointer < high) {
    sharers++;
  }
  // The kernel merges stacks that have no guards. Each then ends a little above its pointer.
  for (; sharers > 0; sharers--) {
    hr_thread_view *thread = *search->next++;
    hr_word end = sharers == 1 ? high : (thread->stack_pointer | 0xfff) + 1;
    if (thread->stack_size == 0 && end > start) {
      thread->stack_start = start;
      thread->stack_size = end - start;
    }
    start = end;
  }
  return search->next < search->end;
}

enum { BATCH = 64 };

// Sets the low bit of `touched` for each page that is in memory or in swap. A process that is not
// dumpable cannot open its own page map, and then sees only what is in memory.
static bool read_touched(const hr_proc *proc, long pagemap, hr_word page, size_t count,
                         unsigned char *touched) {
  enum { PRESENT_OR_SWAPPED_SHIFT = 62 };
  size_t page_size = hr_page_size();
  uint64_t entries[BATCH] = {0};
  if (pagemap < 0)
    return HR_IS_SELF(proc) &&
           hr_syscall(SYS_mincore, page * page_size, count * page_size, touched) == 0;
  if (hr_syscall(SYS_lseek, pagemap, page * sizeof *entries, 0) < 0 ||
      hr_sys_read(pagemap, entries, count * sizeof *entries) <= 0) {
    return false;
  }
  for (size_t i = 0; i < count; i++) touched[i] = entries[i] >> PRESENT_OR_SWAPPED_SHIFT != 0;
  return true;
}

// A whole untouched batch of pages ends the search, since most of a large stack is never touched.
static hr_word lowest_touched(const hr_proc *proc, long pagemap, const hr_thread_view *thread) {
  unsigned shift = (unsigned)__builtin_ctzl(hr_page_size());
  hr_word floor = thread->stack_start >> shift, lowest = thread->stack_pointer >> shift;
  for (hr_word top = lowest; top > floor && lowest < top + BATCH;) {
    unsigned char touched[BATCH] = {0};
    size_t count = top - floor < BATCH ? (size_t)(top - floor) : BATCH;
    top -= count;
    if (!read_touched(proc, pagemap, top, count, touched)) break;
    while (count-- > 0) {
      if (touched[count] & 1) lowest = top + count;
    }
  }
  return lowest << shift;
}

// A running thread has no stack pointer to read, but glibc registers a list at the top of its
// stack. Android's filter kills an app that asks, so this is for looking in from outside.
static void locate_running_thread(const hr_snapshot *snapshot, hr_thread_view *thread) {
  uintptr_t head = 0, size;
  if (!HR_IS_SELF(&snapshot->proc) && hr_snapshot_libc(snapshot) == HR_GLIBC &&
      thread->tid != snapshot->pid &&
      hr_syscall(SYS_get_robust_list, thread->tid, &head, &size) == 0) {
    thread->stack_pointer = head;
  }
}

void hr_snapshot_find_stacks(hr_snapshot *snapshot) {
  hr_proc *proc = &snapshot->proc;
  if (!snapshot->has_space) return;
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    if (snapshot->threads[i]->stack_pointer == 0)
      locate_running_thread(snapshot, snapshot->threads[i]);
  }
  hr_snapshot_sort_by_stack(snapshot);
  stack_search search = {snapshot->sorted, snapshot->sorted + snapshot->thread_count, 0, 0};
  hr_maps_each(hr_proc_path(proc, "maps"), match_mapping, &search);

  long pagemap = hr_sys_open(hr_proc_path(proc, "pagemap"));
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    hr_thread_view *thread = snapshot->sorted[i];
    hr_word top = thread->stack_start + thread->stack_size;
    if (thread->stack_pointer - thread->stack_start >= thread->stack_size) continue;
    thread->stack_used = top - lowest_touched(proc, pagemap, thread);
  }
  if (pagemap >= 0) hr_sys_close(pagemap);
}
