#include "governor/pressure.h"

#include "governor/events.h"
#include "governor/options.h"
#include "governor/reserve.h"
#include "governor/resize.h"
#include "governor/stack_rung.h"
#include "governor/state.h"
#include "os/sys.h"

#define NOTABLE_FREE (128 * HR_KB)
#define MOST_UNEXAMINED HR_MB
// A program that hovers at its limit would be trimmed and regrown on every call. After this many
// returns of pressure in quick succession, it must free more before it is calm.
enum { MOST_QUICK_RETURNS = 8 };
enum { SHARE_OF_TIME = 100, MOST_OWED = 5000 };

// Pressure ends when the room that the process would have without Headroom is back up to this.
static int64_t calm_room;
static unsigned quick_returns;

void hr_pressure_begin(const hr_shortage *shortage) {
  if (hr_governor.pressure) return;
  int64_t room = (int64_t)shortage->space.room - (int64_t)shortage->reclaimed;
  // Room that is in ranges too small for the request was of no use, and will be of none.
  calm_room = !shortage->short_in_total ? room - (int64_t)(shortage->bytes / 2)
              : room < 0                ? room
                                        : 0;
  const hr_event *calm = hr_event_latest(HR_EVENT_CALM);
  quick_returns = calm && hr_sys_now() - calm->time < HR_SECOND / 10 ? quick_returns + 1 : 0;
  if (quick_returns >= MOST_QUICK_RETURNS) calm_room += (int64_t)hr_options.cushion;
  hr_governor.pressure = hr_governor.follow_frees = true;
  hr_event_add(HR_EVENT_PRESSURE, shortage->bytes, NULL);
}

// No call needs the cushion yet, so it is not worth much of anyone's depth: it takes at most a
// quarter of what stacks can give, and nothing from a few threads beside a crowd.
static void keep_cushion(void) {
  hr_space space;
  if (hr_stacks_upper_bound() == 0 || !hr_space_measure(&space)) return;
  const hr_family *largest = hr_family_next_largest(NULL);
  size_t least_members = largest->members >= HR_CROWD ? HR_CROWD : 0;
  uint64_t cushion = hr_stacks_capacity() / 4;
  if (cushion > hr_options.cushion) cushion = hr_options.cushion;
  // The reserve's due grows with each trim, until it is full.
  for (uint64_t wanted; (wanted = cushion + hr_reserve_missing()) > space.room;) {
    uint64_t freed = hr_stacks_free(wanted - space.room, least_members);
    if (freed == 0) return;
    space.room += freed;
  }
}

bool hr_pressure_keep_margins(void) {
  if (!hr_governor.pressure || !hr_options.elastic) return true;
  keep_cushion();
  while (!hr_reserve_fill()) {
    hr_space space;
    // With this much room it is the mapping count that refuses, and no trim helps there.
    if (!hr_space_measure(&space) || (space.limited && space.room > HR_MB && sizeof(long) == 8)) {
      return true;
    }
    if (hr_stacks_free(hr_reserve_missing(), 0) == 0) return false;
  }
  return true;
}

static bool could_be_calm(void) {
  hr_space space;
  if (hr_threads.reclaimed == 0) return true;
  return hr_space_measure(&space) &&
         (int64_t)(space.room + hr_reserve_held()) - (int64_t)hr_threads.reclaimed >= calm_room;
}

typedef struct {
  uintptr_t start, end;
} range;

// What munmap has just freed. Its caller may be about to map there again with MAP_FIXED.
static range off_limits;
// A stack could not grow, or was not asked to, for a reason that has passed.
static bool retry_all;

static bool could_grow_into(const hr_thread *thread, range freed) {
  const hr_stack *stack = &thread->stack;
  size_t span = thread->family->policy.span;
  return freed.start < stack->low && (span > stack->high || stack->high - span < freed.end);
}

static void regrow_family(hr_family *family, range freed) {
  hr_link waiting;
  hr_list_init(&waiting);
  hr_list_move_all(&family->above, &waiting);
  hr_list_move_all(&family->resting, &waiting);
  hr_list_move_all(&family->settled, &waiting);
  while (!hr_list_empty(&waiting)) {
    hr_thread *thread = (hr_thread *)waiting.next;
    hr_list_move(&thread->link, &family->above);
    if (could_grow_into(thread, off_limits)) {
      retry_all = true;
    } else if (could_grow_into(thread, freed)) {
      hr_regrow(thread);
    }
  }
}

// Those that could grow into a range that ends at `freed_end`, or all if that is 0.
static void regrow_stacks(uintptr_t freed_end) {
  range freed =
      freed_end == 0 || retry_all ? (range){0, UINTPTR_MAX} : (range){freed_end - 1, freed_end};
  retry_all = false;
  for (size_t i = 0; i < hr_family_count; i++) {
    if (hr_families[i].shrunk > 0) regrow_family(&hr_families[i], freed);
  }
  hr_governor.follow_frees = hr_threads.shrunk > 0;
}

void hr_pressure_relax(uintptr_t freed_end) {
  if (!hr_governor.pressure) {
    if ((freed_end != 0 || retry_all) && hr_governor.follow_frees) regrow_stacks(freed_end);
    return;
  }
  if (could_be_calm()) hr_pressure_end();
}

void hr_pressure_end(void) {
  if (!hr_governor.pressure) return;
  hr_governor.pressure = false;
  hr_reserve_release(SIZE_MAX);
  for (hr_family *family = hr_families; family < hr_families + hr_family_count; family++) {
    family->level = family->policy.span;
  }
  uint64_t before = hr_threads.reclaimed;
  regrow_stacks(0);
  hr_event_add(HR_EVENT_CALM, before - hr_threads.reclaimed, NULL);
}

// In calm, stacks that cannot regrow may stay for good, so looking at them is rationed.
static void relax_after_free(range freed, bool keep_out) {
  static uint32_t owed; // microseconds of looking, not yet earned by time passing
  static uint64_t last;
  if (!hr_try_enter(10 * HR_MILLISECOND)) return;
  uint64_t start = hr_sys_now(), earned = (start - last) / 1000 / SHARE_OF_TIME;
  if (earned != 0) {
    owed = earned < owed ? owed - (uint32_t)earned : 0;
    last = start;
  }
  if (hr_governor.pressure || owed < MOST_OWED) {
    bool calm = !hr_governor.pressure;
    if (keep_out) off_limits = freed;
    hr_pressure_relax(freed.end);
    off_limits = (range){0, 0};
    if (calm) owed += (uint32_t)((hr_sys_now() - start) / 1000 + 1);
  } else {
    retry_all = true;
  }
  hr_leave();
}

void hr_pressure_note_unmap(uintptr_t start, size_t bytes) {
  if (bytes >= NOTABLE_FREE || !hr_governor.pressure) {
    relax_after_free((range){start, hr_page_up(start + bytes)}, true);
  }
}

// Small frees give addresses back only now and then. Threads may lose each other's updates here.
void hr_pressure_note_free(uintptr_t start, size_t bytes) {
  static atomic_size_t unexamined;
  static atomic_uintptr_t last_break;
  size_t sum = atomic_load_explicit(&unexamined, memory_order_relaxed) + bytes;
  uintptr_t heap_end = hr_libc_heap_end(),
            before = atomic_load_explicit(&last_break, memory_order_relaxed);
  bool due = bytes >= NOTABLE_FREE || sum >= MOST_UNEXAMINED || heap_end < before;
  atomic_store_explicit(&unexamined, due ? 0 : sum, memory_order_relaxed);
  if (heap_end != before) atomic_store_explicit(&last_break, heap_end, memory_order_relaxed);
  if (due) relax_after_free((range){start, hr_page_up(start + bytes)}, false);
}
