#include "governor/overflow_slab.h"

#if !defined(__ANDROID__)
#include <sys/mman.h>

#include "governor/pressure.h"
#include "os/pages.h"

#define SLOT_SIZE (15 * HR_KB)
enum { SLOTS = 8, ALL_TAKEN = (1 << SLOTS) - 1, WHOLE = SLOTS + 1, MOST_HINTS = 4096 };

// A guard page lies below this.
typedef struct hr_signal_slab {
  char slots[SLOTS][SLOT_SIZE];
  unsigned taken; // a bit for each slot
  // In a whole one, the share that its thread had before.
  struct hr_signal_slab *former;
  uint8_t former_slot;
} slab;

static slab *open_slab; // the next share comes from here
static uintptr_t packed_from;

static size_t slab_size(void) { return hr_page_size() + hr_page_up(sizeof(slab)); }

static uintptr_t start_of(const slab *mapped) { return (uintptr_t)mapped - hr_page_size(); }

void hr_slabs_pack_below(uintptr_t address) {
  if (packed_from == 0) packed_from = address;
}

// Left to itself the kernel would put it just under the oldest trimmed stack, which could then not
// regrow. In a space that is really full it has to be under some stack, so slabs are packed under
// the lowest, which is usually the youngest.
static uintptr_t reserve_out_of_the_way(void) {
  static size_t slabs;
  size_t size = slab_size();
  uintptr_t far = hr_page_down((uintptr_t)&slabs / 2) + slabs++ % MOST_HINTS * size;
  if (hr_pages_reserve_at(far, size)) return far;
  if (packed_from > size && hr_pages_reserve_at(packed_from - size, size))
    return packed_from -= size;
  packed_from = 0;
  return hr_pages_reserve(size);
}

static slab *map_slab(size_t guard) {
  uintptr_t start = reserve_out_of_the_way();
  if (start == 0) return NULL;
  if (hr_pages_protect(start + guard, slab_size() - guard, PROT_READ | PROT_WRITE)) {
    return (slab *)(start + hr_page_size());
  }
  hr_pages_unmap(start, slab_size());
  return NULL;
}

static void unmap_slab(slab *empty) {
  uintptr_t start = start_of(empty);
  hr_pages_unmap(start, slab_size());
  hr_pressure_relax(start + slab_size());
}

bool hr_slab_share(hr_thread *thread) {
  if (thread->watch.slot != 0) return true;
  if (open_slab == NULL || open_slab->taken == ALL_TAKEN) open_slab = map_slab(hr_page_size());
  if (open_slab == NULL) return false;
  uint8_t slot = SLOTS - 1;
  while (open_slab->taken >> slot & 1) slot--;
  open_slab->taken |= 1U << slot;
  thread->watch.slab = open_slab;
  thread->watch.slot = slot + 1;
  return true;
}

bool hr_slab_whole(hr_thread *thread) {
  if (thread->watch.slot == WHOLE) return true;
  slab *whole = map_slab(hr_stack_guard_for(slab_size()));
  if (whole == NULL) return false;
  whole->former = thread->watch.slab;
  whole->former_slot = atomic_exchange(&thread->watch.slot, 0);
  thread->watch.slab = whole;
  thread->watch.slot = WHOLE;
  return true;
}

static void leave_share(slab *shared, uint8_t slot, bool keep_one) {
  shared->taken &= ~(1U << (slot - 1));
  if (open_slab == NULL || open_slab->taken == ALL_TAKEN) open_slab = shared;
  if (shared->taken != 0 || (shared == open_slab && keep_one)) return;
  if (shared == open_slab) open_slab = NULL;
  unmap_slab(shared);
}

void hr_slab_leave(hr_thread *thread) {
  uint8_t slot = thread->watch.slot;
  if (slot == 0) return;
  slab *own = thread->watch.slab;
  thread->watch.slot = 0;
  if (slot != WHOLE) {
    leave_share(own, slot, !thread->resized); // for the next thread of a fixed size
    return;
  }
  if (own->former_slot != 0) leave_share(own->former, own->former_slot, false);
  unmap_slab(own);
}

bool hr_slab_is_shared(const hr_thread *thread) {
  uint8_t slot = thread->watch.slot;
  return slot != 0 && slot != WHOLE;
}

stack_t hr_slab_stack(const hr_thread *thread) {
  slab *own = thread->watch.slab;
  if (hr_slab_is_shared(thread)) {
    return (stack_t){.ss_sp = own->slots[thread->watch.slot - 1], .ss_size = SLOT_SIZE};
  }
  uintptr_t base = start_of(own) + hr_stack_guard_for(slab_size());
  return (stack_t){.ss_sp = (void *)base, .ss_size = (uintptr_t)&own->taken - base};
}

bool hr_slab_is_share(const hr_thread *thread, const void *base) {
  uint8_t slot = thread->watch.slot;
  if (slot == 0) return false;
  const slab *own = thread->watch.slab;
  if (slot != WHOLE) return base == own->slots[slot - 1];
  return own->former_slot != 0 && base == own->former->slots[own->former_slot - 1];
}

size_t hr_slab_outgrown(const hr_thread *thread, uintptr_t address) {
  if (thread->watch.slot == 0) return 0;
  stack_t stack = hr_slab_stack(thread);
  bool below = address >= start_of(thread->watch.slab) && address < (uintptr_t)stack.ss_sp;
  return below ? stack.ss_size : 0;
}
#endif
