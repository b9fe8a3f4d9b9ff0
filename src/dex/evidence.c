#include "dex/evidence.h"

#include <stdlib.h>
#include <sys/param.h>

#define EACH_SITE(site, search, called)                                                       \
  for (const struct hr_site *site = &(search)->sites.sites.items[(called)->first_site]; site; \
       site = site->next == HR_DEX_NO_INDEX ? NULL : &(search)->sites.sites.items[site->next])

static void record(const struct hr_hazard_search *search, struct hr_evidence *evidence,
                   uint32_t caller, struct hr_method_name last) {
  const struct hr_caller *callers = search->callers.items;
  uint8_t count = 1;
  for (uint32_t at = caller; at != HR_DEX_NO_INDEX; at = callers[at].inlined_into) count++;
  free(evidence->steps);
  evidence->steps = hr_zeroed(count, sizeof *evidence->steps);
  evidence->step_count = count;
  evidence->steps[--count] = last;
  for (uint32_t at = caller; at != HR_DEX_NO_INDEX; at = callers[at].inlined_into) {
    evidence->steps[--count] = (struct hr_method_name){callers[at].owner, callers[at].method.id};
  }
}

// `method` as it is inlined with a frame at the site of the lowest rank; its `since` is HR_NEVER if
// there is none.
static struct hr_caller best_inlining(struct hr_hazard_search *search,
                                      const struct hr_called *called, struct hr_member *method) {
  struct hr_caller best = {method->owner, method->item, HR_NEVER, HR_ROUTE_DIRECT, HR_DEX_NO_INDEX};
  enum hr_since since = hr_inlined_since(method, search->part);
  enum hr_frame_use use = since == HR_NEVER ? HR_FRAME_UNUSED : hr_frame_use(method);
  if (use == HR_FRAME_UNUSED) return best;
  // Any caller but a subclass must initialise a static method's class, and have a name to do it by.
  bool needs_subclass =
      use == HR_FRAME_LOADS_OWN_CLASS ||
      ((method->item.access & HR_ACCESS_STATIC) && method->owner->part != search->part &&
       !hr_dex_names_type(&search->part->dex, hr_class_descriptor(method->owner)));
  EACH_SITE(site, search, called) {
    const struct hr_caller *caller = &search->callers.items[site->caller];
    enum hr_since here = MAX(since, caller->since);
    if (site->is_in_try && use == HR_FRAME_ONLY_THROWS) here = MAX(here, HR_SINCE_14);
    if (hr_rank(here, caller->route) >= hr_rank(best.since, best.route)) continue;
    if (needs_subclass) {
      hr_lineage_of(&search->scratch, caller->owner, search->compiler);
      if (!hr_lineage_has(&search->scratch, method->owner->name_hash)) continue;
    }
    best = (struct hr_caller){method->owner, method->item, here, caller->route, site->caller};
    if (here == since && caller->route == HR_ROUTE_DIRECT) break;
  }
  return best;
}

// ART looks for an inlined method's class only among those that the caller's loader has asked for.
// A parent loads the others by itself: its classes' ancestors, and what its own code names.
static bool is_never_asked_for(const struct hr_hazard_search *search,
                               const struct hr_member *method, const struct hr_caller *inlined) {
  if (search->loading->is_child_first) return false;
  const struct hr_caller *caller = &search->callers.items[inlined->inlined_into];
  if (caller->inlined_into != HR_DEX_NO_INDEX && caller->owner != method->owner) return true;
  if (method->item.access & HR_ACCESS_STATIC) return false;
  for (size_t i = 0; i < search->receiver.ancestors.count; i++) {
    const struct hr_class *class = search->receiver.ancestors.items[i].class;
    if (class && hr_fate_of(search, class)->winner) return class != method->owner;
  }
  return false;
}

static bool loads_from(const struct hr_hazard_search *search, const struct hr_lineage *lineage,
                       const struct hr_part *part) {
  for (size_t i = 0; i < lineage->ancestors.count; i++) {
    const struct hr_class *class = lineage->ancestors.items[i].class;
    if (class && class->part == part && hr_fate_of(search, class)->winner == NULL) return true;
  }
  return false;
}

static uint32_t units_of(const struct hr_member *method) {
  if (method->item.code_offset == 0) return 0;
  return hr_dex_code(hr_class_dex(method->owner), method->item.code_offset).unit_count;
}

// The method that ART finds in place of a shadowed one, with the winner's lineage left in
// `scratch`.
static const struct hr_member *stand_in(struct hr_hazard_search *search,
                                        const struct hr_member *method) {
  hr_lineage_of(&search->scratch, hr_fate_of(search, method->owner)->winner,
                search->loading->winners);
  return hr_lineage_member(&search->scratch, method->signature);
}

// What goes wrong when ART looks up the frame of `method`, inlined as `inlined` says.
static enum hr_failure failure_of(struct hr_hazard_search *search, const struct hr_member *method,
                                  const struct hr_caller *inlined) {
  const struct hr_part *part = method->owner->part;
  const struct hr_member *found = stand_in(search, method);
  bool crosses = found == NULL || found->owner->part != part;
  // A stand-in that passes for the method must also have code at the frame's position.
  bool is_missing =
      found ? units_of(found) < (crosses ? 1 : units_of(method)) : !hr_object_has(method);
  if (is_missing || is_never_asked_for(search, method, inlined)) return HR_FAILS_MISSING;
  // Android 13 dropped this check, before it began to inline more.
  if (inlined->since == HR_SINCE_8) return crosses ? HR_FAILS_CROSSED : HR_FAILS_NOT;

  const struct hr_caller *outermost = inlined;
  while (outermost->inlined_into != HR_DEX_NO_INDEX)
    outermost = &search->callers.items[outermost->inlined_into];
  bool has_receiver = !(method->item.access & HR_ACCESS_STATIC);
  bool is_open = outermost->owner->part == part || loads_from(search, &search->scratch, part) ||
                 (has_receiver && loads_from(search, &search->receiver, part));
  if (!is_open) return HR_FAILS_UNOPENED;
  return crosses && hr_loads_constant(method) ? HR_FAILS_CONSTANT : HR_FAILS_NOT;
}

// Keeps an inlined method as the evidence for its class, if it fails and is the best so far.
static void judge(struct hr_hazard_search *search, const struct hr_member *method,
                  const struct hr_caller *inlined) {
  enum hr_failure failure = failure_of(search, method, inlined);
  if (failure == HR_FAILS_NOT) return;
  struct hr_fate *fate = hr_fate_of(search, method->owner);
  struct hr_evidence *best = failure == HR_FAILS_CONSTANT ? &fate->wrong_constant : &fate->abort;
  uint32_t before = hr_rank(best->since, best->route),
           now = hr_rank(inlined->since, inlined->route);
  if (best->steps && (before < now || (before == now && best->failure >= failure))) return;
  *best = (struct hr_evidence){best->steps, 0, (uint8_t)inlined->route, (uint8_t)inlined->since,
                               (uint8_t)failure};
  record(search, best, inlined->inlined_into,
         (struct hr_method_name){method->owner, method->item.id});
}

// Recent compilers call a method of a receiver of known class directly, even if they do not inline
// it. ART aborts if that leads to an abstract one.
static void judge_direct_call(struct hr_hazard_search *search, const struct hr_called *called,
                              const struct hr_member *method, const struct hr_class *receiver) {
  struct hr_fate *fate = hr_fate_of(search, method->owner);
  if (fate->abort.steps || method->item.code_offset == 0) return;
  const struct hr_member *own = hr_class_member(fate->winner, method->signature);
  const struct hr_member *found = own ? own : stand_in(search, method);
  if (found == NULL || !(found->item.access & HR_ACCESS_ABSTRACT)) return;
  EACH_SITE(site, search, called) {
    if (receiver && !hr_caller_creates(&search->callers.items[site->caller], receiver)) continue;
    fate->abort =
        (struct hr_evidence){NULL, 0, HR_ROUTE_DEVIRTUALISED, HR_SINCE_13, HR_FAILS_MISSING};
    record(search, &fate->abort, site->caller,
           (struct hr_method_name){method->owner, method->item.id});
    return;
  }
}

void hr_weigh_inlining(struct hr_hazard_search *search, const struct hr_called *called,
                       struct hr_member *method, enum hr_route route,
                       const struct hr_class *receiver) {
  if (hr_fate_of(search, method->owner)->winner == NULL) return;
  if (hr_is_dispatched(called->kind)) judge_direct_call(search, called, method, receiver);
  struct hr_caller inlined = best_inlining(search, called, method);
  if (inlined.since == HR_NEVER) return;
  if (receiver && hr_caller_creates(&search->callers.items[inlined.inlined_into], receiver))
    route = HR_ROUTE_DEVIRTUALISED;
  // An inline cache never takes a method with a try block.
  if (route == HR_ROUTE_INLINE_CACHE && hr_inlined_since(method, search->part) == HR_SINCE_14)
    return;
  inlined.route = MAX(inlined.route, route);
  uint64_t key = hr_hash_mix(method->owner->name_hash, method->signature);
  const struct hr_index_entry *before = hr_index_find(&search->inlined, key, NULL);
  uint32_t rank = hr_rank(inlined.since, inlined.route);
  bool is_best = before == NULL || rank < before->value;
  if (is_best) {
    hr_index_add(&search->inlined, key, rank);
    HR_PUSH(search->callers, inlined);
  }
  // The same method can be harmless with one caller or receiver, and abort with the next.
  if (is_best || hr_fate_of(search, method->owner)->abort.steps == NULL)
    judge(search, method, &inlined);
}

void hr_weigh_early_load(struct hr_hazard_search *search, const struct hr_called *called,
                         const struct hr_member *method, const struct hr_class *receiver) {
  struct hr_fate *fate = hr_fate_of(search, receiver);
  if (fate->winner == NULL || fate->early_load.steps || !hr_is_inlinable(method)) return;
  uint32_t named = hr_dex_reference(&search->part->dex, called->id, true).owner;
  if (hr_class_of_type(search, named) == receiver) return;
  EACH_SITE(site, search, called) {
    const struct hr_caller *caller = &search->callers.items[site->caller];
    if (caller->inlined_into != HR_DEX_NO_INDEX) return;
    if (hr_caller_creates(caller, receiver)) continue; // then the source loads it as well
    fate->early_load.route = HR_ROUTE_INLINE_CACHE;
    record(search, &fate->early_load, site->caller,
           (struct hr_method_name){caller->owner, called->id});
    return;
  }
}
