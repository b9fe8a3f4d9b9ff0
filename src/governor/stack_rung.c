#include "governor/stack_rung.h"

#include "governor/events.h"
#include "governor/resize.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/sys.h"

// Without a rest, each call under pressure would ask the kernel about every busy thread.
#define REST (50 * HR_MILLISECOND)

static bool wake_resting(hr_family *family) {
  bool any = !hr_list_empty(&family->resting);
  hr_list_move_all(&family->resting, &family->above);
  return any;
}

static hr_family *next_family(const hr_family *previous, size_t least_members) {
  hr_family *family = hr_family_next_largest(previous);
  if (family == NULL || family->members < least_members) return NULL;
  if (!hr_list_empty(&family->resting) && hr_sys_now() >= family->rest_until) wake_resting(family);
  return family;
}

static void rest(hr_thread *thread) {
  hr_family *family = thread->family;
  if (hr_list_empty(&family->resting)) family->rest_until = hr_sys_now() + REST;
  hr_list_move(&thread->link, &family->resting);
}

static size_t excess(const hr_thread *thread) {
  size_t span = hr_stack_span(&thread->stack), floor = hr_family_floor(thread->family);
  return span > floor ? span - floor : 0;
}

// The caller is running, and is about to use its stack.
static bool may_try(hr_thread *thread) { return thread != hr_thread_self() && excess(thread) > 0; }

static size_t trim(hr_thread *thread, size_t span, size_t least) {
  size_t freed = may_try(thread) ? hr_trim(thread, span, least) : 0;
  if (freed != 0) hr_event_add(HR_EVENT_TRIM, freed, thread->family);
  return freed;
}

// Whether any member but those at rest can be larger than the floor.
static bool has_excess(const hr_family *family) {
  return !hr_list_empty(&family->above) ||
         (!hr_list_empty(&family->settled) && family->level > hr_family_floor(family));
}

static uint64_t capacity_of(const hr_family *family) {
  return (uint64_t)family->members * (family->policy.span - hr_family_floor(family));
}

uint64_t hr_stacks_capacity(void) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < hr_family_count; i++) bytes += capacity_of(&hr_families[i]);
  return bytes;
}

uint64_t hr_stacks_upper_bound(void) {
  uint64_t bytes = 0;
  for (const hr_family *family = hr_families; family < hr_families + hr_family_count; family++) {
    if (has_excess(family) || !hr_list_empty(&family->resting)) bytes += capacity_of(family);
  }
  return bytes;
}

// Adds up what the waiting members in `list` can give, each counted against the latest floor.
static bool survey(hr_link *list, uint64_t wanted, uint64_t *spans, size_t *count) {
  for (hr_link *link = list->next, *next; link != list; link = next) {
    next = link->next;
    hr_thread *thread = (hr_thread *)link;
    if (!may_try(thread)) continue;
    if (!hr_examine(thread)) {
      rest(thread);
      continue;
    }
    *spans += hr_stack_span(&thread->stack);
    ++*count;
    if (*spans >= wanted + (uint64_t)*count * hr_family_floor(thread->family)) return true;
  }
  return false;
}

bool hr_stacks_can_free(uint64_t bytes, size_t least_members) {
  for (hr_family *family = NULL; (family = next_family(family, least_members)) != NULL;) {
    uint64_t spans = 0;
    size_t count = 0;
    if (!has_excess(family)) continue;
    if (survey(&family->above, bytes, &spans, &count) ||
        survey(&family->settled, bytes, &spans, &count)) {
      return true;
    }
    uint64_t floors = (uint64_t)count * hr_family_floor(family);
    if (spans > floors) bytes -= spans - floors;
  }
  return false;
}

static bool lower_level(hr_family *family) {
  if (hr_list_empty(&family->settled)) return false;
  hr_family_lower_level(family, hr_family_halve(family, family->level));
  return !hr_list_empty(&family->above);
}

static uint64_t free_from(hr_family *family, uint64_t bytes) {
  uint64_t freed = 0;
  size_t proven_level = family->level;
  while (freed < bytes && (!hr_list_empty(&family->above) || lower_level(family))) {
    hr_thread *thread = (hr_thread *)family->above.next;
    size_t gain =
        hr_stack_span(&thread->stack) > family->level ? trim(thread, family->level, 1) : 0;
    freed += gain;
    if (gain != 0) proven_level = family->level;
    if (hr_stack_span(&thread->stack) <= family->level) {
      hr_list_move(&thread->link, &family->settled);
    } else {
      rest(thread);
    }
  }
  // New members need not start smaller on account of trims that did not happen.
  if (proven_level > family->level) family->level = proven_level;
  return freed;
}

uint64_t hr_stacks_free(uint64_t bytes, size_t least_members) {
  uint64_t freed = 0;
  hr_family *family = NULL;
  while (freed < bytes && (family = next_family(family, least_members)) != NULL) {
    freed += free_from(family, bytes - freed);
  }
  return freed;
}

static bool is_free_below(const hr_thread *thread, size_t size) {
  uintptr_t low = thread->stack.low;
  return size < low && hr_pages_reserve_at(low - size, size) && hr_pages_unmap(low - size, size);
}

// The largest of the family's halves at which the thread leaves a free range of `bytes`, or 0.
static size_t span_that_frees(const hr_thread *thread, size_t bytes, bool widen) {
  size_t now = hr_stack_span(&thread->stack), span = thread->family->policy.span;
  for (size_t half; (half = hr_family_halve(thread->family, span)) < span;) {
    span = half;
    if (span >= now) continue;
    if (now - span >= bytes) return span;
    if (widen && thread->born_span - span >= bytes && is_free_below(thread, bytes - (now - span))) {
      return span;
    }
  }
  return 0;
}

static bool free_range_in(hr_link *list, size_t bytes, bool widen) {
  for (hr_link *link = list->next, *next; link != list; link = next) {
    next = link->next;
    hr_thread *thread = (hr_thread *)link;
    size_t span = span_that_frees(thread, bytes, widen);
    if (span == 0) continue;
    size_t gain = hr_stack_span(&thread->stack) - span;
    if (trim(thread, span, gain < bytes ? gain : bytes) != 0) return true;
    if (excess(thread) >= gain) rest(thread);
  }
  return false;
}

bool hr_stacks_free_range(size_t bytes, size_t least_members, bool widen) {
  for (hr_family *family = NULL; (family = next_family(family, least_members)) != NULL;) {
    size_t floor = hr_family_floor(family);
    if (!has_excess(family) || family->policy.span - floor < bytes) continue;
    if (free_range_in(&family->above, bytes, widen)) return true;
    if (!widen && (family->level < floor || family->level - floor < bytes)) continue;
    if (free_range_in(&family->settled, bytes, widen)) return true;
  }
  return false;
}

bool hr_stacks_retry_busy(void) {
  bool any = false;
  for (size_t i = 0; i < hr_family_count; i++) any |= wake_resting(&hr_families[i]);
  return any;
}
