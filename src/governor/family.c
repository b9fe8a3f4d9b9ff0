#include "governor/family.h"

#include <string.h>

#include "governor/options.h"
#include "governor/profile.h"
#include "governor/stack.h"
#include "governor/state.h"
#include "inspect/family_name.h"
#include "os/pages.h"

// The rest are kept for families without a name, and then for those without a creator.
enum { MOST_NAMED = HR_MOST_FAMILIES * 5 / 8, MOST_WITH_CREATOR = HR_MOST_FAMILIES * 7 / 8 };

static hr_family no_families[1];
hr_family *hr_families = no_families;
size_t hr_family_count;

static bool is_same(const hr_family *a, const hr_family *b) {
  return a->creator.site == b->creator.site && a->creator.start == b->creator.start &&
         a->name[0] == b->name[0] && strcmp(a->name, b->name) == 0 && a->rule == b->rule &&
         a->asked.span == b->asked.span && a->asked.guard == b->asked.guard &&
         a->asked.explicit_size == b->asked.explicit_size &&
         a->asked.of_runtime == b->asked.of_runtime && a->policy.span == b->policy.span &&
         a->policy.elastic == b->policy.elastic && a->policy.owned == b->policy.owned &&
         a->policy.floor == b->policy.floor;
}

// Of the families that have no threads left, the one that knows least about stack use.
static hr_family *find_disused(void) {
  hr_family *best = NULL;
  for (hr_family *family = hr_families; family < hr_families + hr_family_count; family++) {
    if (family->records == 0 && (best == NULL || family->needs < best->needs)) best = family;
  }
  return best;
}

static hr_family *find_or_add(const hr_family *wanted) {
  for (hr_family *family = hr_families; family < hr_families + hr_family_count; family++) {
    if (is_same(family, wanted)) return family;
  }
  bool fresh = hr_family_count < (wanted->name[0]        ? MOST_NAMED
                                  : wanted->creator.site ? MOST_WITH_CREATOR
                                                         : HR_MOST_FAMILIES);
  hr_family *family = fresh ? &hr_families[hr_family_count] : find_disused();
  if (family == NULL) return NULL;
  if (!fresh) hr_profile_note(family);
  *family = *wanted;
  hr_family_clear(family);
  hr_family_count += fresh;
  return family;
}

hr_family *hr_family_find(const hr_creator *creator, const hr_asked *asked, const hr_rule *rule,
                          const char *name) {
  if (hr_families == no_families) {
    hr_family *table = hr_pages_allocate(HR_MOST_FAMILIES * sizeof *table);
    if (table == NULL) return NULL;
    hr_families = table;
  }
  hr_family wanted = {.creator = *creator, .asked = *asked, .rule = rule};
  wanted.policy = hr_policy_for(creator, asked, rule);
  hr_family_name(name, wanted.name, sizeof wanted.name);
  hr_profile_apply(&wanted);
  hr_family *family = find_or_add(&wanted);
  wanted.name[0] = '\0';
  if (family == NULL) family = find_or_add(&wanted);
  if (family != NULL) return family;
  wanted.creator =
      (hr_creator){.library = "(others)", .builtin = creator->builtin, .runtime = creator->runtime};
  if (!wanted.policy.owned) { // sizes are all that tell these apart
    wanted.asked = (hr_asked){.untouchable = true};
    wanted.policy = (hr_policy){0};
  }
  return find_or_add(&wanted);
}

void hr_family_clear(hr_family *family) {
  family->members = family->shrunk = family->unjoined = family->records = 0;
  family->level = family->policy.span;
  hr_list_init(&family->above);
  hr_list_init(&family->settled);
  hr_list_init(&family->resting);
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

void hr_family_note_use(hr_family *family, size_t used, size_t needs) {
  size_t overhead = used < hr_governor.top_overhead ? used : hr_governor.top_overhead;
  family->peak = larger(family->peak, used);
  family->needs = larger(family->needs, larger(needs, 2 * used - overhead));
  family->level = larger(family->level, hr_family_floor(family));
}

size_t hr_family_floor(const hr_family *family) {
  if (!family->policy.elastic) return family->policy.span;
  size_t floor = hr_page_up(larger(hr_options.min_stack, family->policy.floor));
  floor = larger(floor + hr_policy_tls_allowance(), hr_stack_span_for(family->needs));
  if (!family->has_crowded && !family->policy.insisted)
    floor = larger(floor, hr_page_down(family->policy.span / 8));
  floor += family->asked.guard > hr_stack_guard_for(floor) ? family->asked.guard : 0;
  // A span just short of the full one would have less stack and free nothing.
  return floor + hr_stack_guard_for(floor) / 4 < family->policy.span ? floor : family->policy.span;
}

size_t hr_family_halve(const hr_family *family, size_t span) {
  size_t floor = hr_family_floor(family), half = larger(hr_page_down(span / 2), floor);
  // In a full space, a last cut of less than half leaves a hole that no stack fits. Thirds do.
  if (sizeof(long) == 4 && span / 4 < floor && span / 3 >= floor) half = hr_page_down(span / 3);
  return half < span ? half : span;
}

void hr_family_lower_level(hr_family *family, size_t level) {
  if (level >= family->level) return;
  family->level = level;
  hr_list_move_all(&family->settled, &family->above);
}

size_t hr_family_guard(const hr_family *family, size_t span) {
  if (span >= family->policy.span) return family->policy.guard;
  return larger(hr_stack_guard_for(span), family->asked.guard);
}

static bool comes_before(const hr_family *a, const hr_family *b) {
  return a->members != b->members ? a->members > b->members : a < b;
}

hr_family *hr_family_next_largest(const hr_family *previous) {
  hr_family *next = NULL;
  for (hr_family *family = hr_families; family < hr_families + hr_family_count; family++) {
    if (family->members > 0 && (previous == NULL || comes_before(previous, family)) &&
        (next == NULL || comes_before(family, next))) {
      next = family;
    }
  }
  return next;
}

const char *hr_family_title(const hr_family *family) {
  return family->name[0]                    ? family->name
         : family->label[0]                 ? family->label
         : family->creator.start_library[0] ? family->creator.start_library
                                            : family->creator.library;
}
