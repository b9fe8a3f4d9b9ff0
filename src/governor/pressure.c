#include "governor/pressure.h"

#include "governor/events.h"
#include "governor/options.h"
#include "governor/reserve.h"
#include "governor/resize.h"
#include "governor/stack_rung.h"
#include "governor/state.h"
#include "os/sys.h"

#define NOTABLE_FREE (128 * HR_KB)
// A program that hovers at its limit would be trimmed and regrown on every call. After this many
// returns of pressure in quick succession, it must free more before it is calm.
enum { MOST_QUICK_RETURNS = 8 };
enum { CROWD = 16 };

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
  size_t least_members = largest->members >= CROWD ? CROWD : 0;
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

static bool could_use(const hr_thread *thread, uintptr_t freed_end) {
  const hr_stack *stack = &thread->stack;
  return freed_end <= stack->low && stack->high - freed_end < thread->family->policy.span;
}

// Those that could grow into a range that ends at `freed_end`, or all if that is 0.
static void regrow_family(hr_family *family, uintptr_t freed_end) {
  hr_link waiting;
  hr_list_init(&waiting);
  hr_list_move_all(&family->above, &waiting);
  hr_list_move_all(&family->resting, &waiting);
  hr_list_move_all(&family->settled, &waiting);
  while (!hr_list_empty(&waiting)) {
    hr_thread *thread = (hr_thread *)waiting.next;
    hr_list_move(&thread->link, &family->above);
    if (freed_end == 0 || could_use(thread, freed_end)) hr_regrow(thread);
  }
}

static void regrow_stacks(uintptr_t freed_end) {
  for (size_t i = 0; i < hr_family_count; i++) {
    if (hr_families[i].shrunk > 0) regrow_family(&hr_families[i], freed_end);
  }
  hr_governor.follow_frees = hr_threads.shrunk > 0;
}

void hr_pressure_relax(uintptr_t freed_end) {
  if (!hr_governor.pressure) {
    if (freed_end != 0 && hr_governor.follow_frees) regrow_stacks(freed_end);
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

void hr_pressure_note_free(uintptr_t start, size_t bytes) {
  // Under pressure small frees are too many to follow. In calm, one page can be what is in the way.
  size_t least = hr_governor.pressure ? NOTABLE_FREE : hr_page_size() - 4 * sizeof(size_t);
  if (bytes < least || !hr_try_enter(10 * HR_MILLISECOND)) return;
  hr_pressure_relax(hr_page_up(start + bytes));
  hr_leave();
}
