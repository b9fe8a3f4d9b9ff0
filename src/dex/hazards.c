// The search goes in rounds. The first reads the code of the classes that really load. Each later
// one reads the shadowed methods that the round before found inlined, since their calls are too.
#include "dex/hazards.h"

#include <stdlib.h>

#include "dex/dispatch.h"
#include "dex/evidence.h"

// Each inlined frame takes a register or more, out of a budget of 32.
enum { MAX_ROUNDS = 32 };

// Takes a call whose target does not depend on the receiver. False for any other.
static bool consider_fixed_target(struct hr_hazard_search *search, const struct hr_called *called,
                                  struct hr_class *named, uint64_t signature) {
  hr_lineage_of(&search->receiver, named, search->compiler);
  bool is_virtual = hr_is_dispatched(called->kind) || called->kind == HR_INVOKE_SUPER;
  struct hr_member *method = is_virtual ? hr_dispatch(&search->receiver, signature)
                                        : hr_lineage_member(&search->receiver, signature);
  if (method == NULL) return !hr_is_dispatched(called->kind);
  enum hr_route route = method->owner == named ? HR_ROUTE_DIRECT : HR_ROUTE_INHERITED;
  if (hr_is_dispatched(called->kind)) {
    if (!((method->item.access | named->access) & HR_ACCESS_FINAL)) return false;
    if (route == HR_ROUTE_DIRECT) route = HR_ROUTE_DEVIRTUALISED;
  }
  hr_weigh_inlining(search, called, method, route, NULL);
  return true;
}

static void consider_dispatch(struct hr_hazard_search *search, const struct hr_called *called,
                              const struct hr_class *receiver) {
  uint64_t signature = hr_dex_signature(&search->part->dex, called->id, true);
  struct hr_landing *landing = &search->landings[signature % HR_LANDINGS];
  if (landing->receiver != receiver || landing->signature != signature) {
    *landing = (struct hr_landing){receiver, signature, hr_dispatch(&search->receiver, signature)};
  }
  struct hr_member *method = landing->method;
  if (method == NULL) return;
  hr_weigh_inlining(search, called, method, HR_ROUTE_INLINE_CACHE, receiver);
  if (search->loading->is_host) hr_weigh_early_load(search, called, method, receiver);
}

// Dispatched calls, as positions in `called`: by the class that they name if the artifact has that,
// and else by signature.
struct open_calls {
  struct hr_index by_class, by_signature;
};

static void consider_platform_calls(struct hr_hazard_search *search, const struct open_calls *open,
                                    struct hr_class *ancestor, const struct hr_class *receiver) {
  const struct hr_dex *dex = &search->part->dex;
  const struct hr_member *members = hr_class_members(ancestor);
  for (uint32_t i = 0; i < ancestor->member_count; i++) {
    HR_INDEX_EACH(entry, &open->by_signature, members[i].signature) {
      const struct hr_called *called = &search->sites.called.items[entry->value];
      const char *type = hr_dex_type(dex, hr_dex_reference(dex, called->id, true).owner);
      if (hr_may_be(&search->receiver, type, called->kind == HR_INVOKE_INTERFACE)) {
        consider_dispatch(search, called, receiver);
      }
    }
  }
}

static void consider_receiver(struct hr_hazard_search *search, const struct open_calls *open,
                              struct hr_class *receiver) {
  if (receiver->access & (HR_ACCESS_ABSTRACT | HR_ACCESS_INTERFACE)) return;
  hr_lineage_of(&search->receiver, receiver, search->compiler);
  for (size_t i = 0; i < search->receiver.ancestors.count; i++) {
    struct hr_class *ancestor = search->receiver.ancestors.items[i].class;
    if (ancestor == NULL) continue;
    HR_INDEX_EACH(entry, &open->by_class, ancestor->name_hash) {
      consider_dispatch(search, &search->sites.called.items[entry->value], receiver);
    }
    consider_platform_calls(search, open, ancestor, receiver);
  }
}

static void consider_calls(struct hr_hazard_search *search, const enum hr_relation *relations) {
  const struct hr_dex *dex = &search->part->dex;
  struct open_calls open = {0};
  for (uint32_t i = 0; i < search->sites.called.count; i++) {
    const struct hr_called *called = &search->sites.called.items[i];
    uint32_t type = hr_dex_reference(dex, called->id, true).owner;
    uint64_t signature = hr_dex_signature(dex, called->id, true);
    struct hr_class *named = hr_class_of_type(search, type);
    if (named == NULL) {
      hr_index_add(&open.by_signature, signature, i);
      continue;
    }
    bool is_affected = relations[type] == HR_AFFECTED;
    const struct hr_member *own = is_affected ? NULL : hr_class_member(named, signature);
    if (own && (own->item.access & HR_ACCESS_FINAL)) continue;
    if (is_affected && consider_fixed_target(search, called, named, signature)) continue;
    hr_index_add(&open.by_class, named->name_hash, i);
  }
  // The compiler can test only for a class that this dex file has a name for.
  for (uint32_t type = 0; type < dex->types.count; type++) {
    if (relations[type] == HR_AFFECTED)
      consider_receiver(search, &open, hr_class_of_type(search, type));
  }
  hr_index_clear(&open.by_class);
  hr_index_clear(&open.by_signature);
}

static void add_live_callers(struct hr_hazard_search *search) {
  const struct hr_dex *dex = &search->part->dex;
  for (uint32_t i = 0; i < dex->classes.count; i++) {
    struct hr_class *class = &search->artifact->classes[search->part->first_class + i];
    if (hr_fate_of(search, class)->winner) continue;
    struct hr_dex_members members = hr_dex_members(dex, hr_class_item(class).members_offset);
    for (struct hr_dex_member method; hr_dex_next_member(&members, &method);) {
      if (!hr_is_compiled(method)) continue;
      bool has_room = hr_takes_frames(hr_dex_code(dex, method.code_offset));
      HR_PUSH(search->callers, (struct hr_caller){class, method, has_room ? HR_SINCE_8 : HR_NEVER,
                                                  HR_ROUTE_DIRECT, HR_DEX_NO_INDEX});
    }
  }
}

// What the search keeps for each dex file.
struct part_state {
  enum hr_relation *relations; // by type; NULL if none is affected
  HR_LIST(uint32_t) callers;   // those to read in this round
};

static void search_part(struct hr_hazard_search *search, struct part_state *state) {
  search->sites = (struct hr_call_sites){0};
  for (size_t i = 0; i < state->callers.count; i++) {
    uint32_t number = state->callers.items[i];
    hr_call_sites_add(&search->sites, &search->callers.items[number], number, state->relations);
  }
  state->callers.count = 0;
  if (search->sites.called.count > 0) consider_calls(search, state->relations);
  hr_call_sites_free(&search->sites);
}

// By type of the dex file at hand, for free(); NULL if none is affected.
static enum hr_relation *relations_of_types(const struct hr_hazard_search *search) {
  uint32_t count = search->part->dex.types.count;
  enum hr_relation *relations = hr_zeroed(count, sizeof *relations);
  bool is_any_affected = false;
  for (uint32_t type = 0; type < count; type++) {
    const struct hr_class *class = hr_class_of_type(search, type);
    relations[type] =
        class ? search->relations[class - search->artifact->classes] : HR_ABOVE_AFFECTED;
    is_any_affected |= relations[type] == HR_AFFECTED;
  }
  if (is_any_affected) return relations;
  free(relations);
  return NULL;
}

static void search_in_rounds(struct hr_hazard_search *search) {
  const struct hr_part *parts = search->artifact->parts.items;
  size_t part_count = search->artifact->parts.count;
  struct part_state *states = hr_zeroed(part_count, sizeof *states);
  for (size_t i = 0; i < part_count; i++) {
    search->part = &parts[i];
    states[i].relations = relations_of_types(search);
    if (states[i].relations) add_live_callers(search);
  }
  for (uint32_t round = 0, next = 0; round < MAX_ROUNDS && next < search->callers.count; round++) {
    for (; next < search->callers.count; next++) {
      struct part_state *state = &states[search->callers.items[next].owner->part - parts];
      if (state->relations) HR_PUSH(state->callers, next);
    }
    for (size_t i = 0; i < part_count; i++) {
      search->part = &parts[i];
      search_part(search, &states[i]);
    }
  }
  for (size_t i = 0; i < part_count; i++) {
    free(states[i].relations);
    free(states[i].callers.items);
  }
  free(states);
}

static const struct hr_class *mark_affected(struct hr_hazard_search *search) {
  for (size_t i = 0; i < search->artifact->class_count; i++) {
    struct hr_class *class = &search->artifact->classes[i];
    if (!hr_lineage_of(&search->scratch, class, search->compiler)) return class;
    for (size_t k = 0; k < search->scratch.ancestors.count; k++) {
      const struct hr_class *ancestor = search->scratch.ancestors.items[k].class;
      if (ancestor && hr_fate_of(search, ancestor)->winner) search->relations[i] = HR_AFFECTED;
    }
    for (size_t k = 0; search->relations[i] == HR_AFFECTED && k < search->scratch.ancestors.count;
         k++) {
      const struct hr_class *ancestor = search->scratch.ancestors.items[k].class;
      if (ancestor == NULL) continue;
      enum hr_relation *relation = &search->relations[ancestor - search->artifact->classes];
      if (*relation == HR_UNRELATED) *relation = HR_ABOVE_AFFECTED;
    }
  }
  return NULL;
}

const struct hr_class *hr_find_hazards(struct hr_artifact *artifact, struct hr_fate *fates,
                                       const struct hr_loading *loading) {
  struct hr_hazard_search search = {
      .artifact = artifact,
      .fates = fates,
      .compiler = {&artifact, 1, NULL},
      .loading = loading,
      .relations = hr_zeroed(artifact->class_count, sizeof(enum hr_relation))};
  const struct hr_class *too_deep = mark_affected(&search);
  if (too_deep == NULL) search_in_rounds(&search);
  free(search.relations);
  free(search.callers.items);
  hr_index_clear(&search.inlined);
  hr_lineage_free(&search.receiver);
  hr_lineage_free(&search.scratch);
  return too_deep;
}
