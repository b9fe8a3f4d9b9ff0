// The state of hazards.c's search, and the weighing of each call that it finds.
#pragma once

#include "dex/call_sites.h"
#include "dex/hazards.h"

// Where calls of one signature land. Many calls name a method, each through another ancestor.
enum { HR_LANDINGS = 256 };
struct hr_landing {
  const struct hr_class *receiver;
  uint64_t signature;
  struct hr_member *method;
};

struct hr_hazard_search {
  struct hr_artifact *artifact;
  struct hr_fate *fates;
  struct hr_search_path compiler;
  const struct hr_loading *loading;
  enum hr_relation *relations; // by class
  HR_LIST(struct hr_caller) callers;
  struct hr_index inlined; // for each shadowed method, the rank at each time that it was queued
  struct hr_lineage receiver, scratch;
  struct hr_landing landings[HR_LANDINGS]; // the latest, by signature

  // The dex file at hand.
  const struct hr_part *part;
  struct hr_call_sites sites;
};

static inline struct hr_fate *hr_fate_of(const struct hr_hazard_search *search,
                                         const struct hr_class *class) {
  return &search->fates[class - search->artifact->classes];
}

static inline struct hr_class *hr_class_of_type(const struct hr_hazard_search *search,
                                                uint32_t type) {
  return hr_artifact_find(search->artifact, hr_dex_type_hash(&search->part->dex, type));
}

// In both of these, `called` can reach `method`, and search->receiver is the lineage in which it
// does.

// If the method is shadowed and can be inlined there, queues it as a caller, and keeps it as
// evidence if it aborts. `receiver` is NULL unless the route is an inline cache.
void hr_weigh_inlining(struct hr_hazard_search *search, const struct hr_called *called,
                       struct hr_member *method, enum hr_route route,
                       const struct hr_class *receiver);

// An inline cache compares the receiver's class with the one in the profile, and so loads that one.
void hr_weigh_early_load(struct hr_hazard_search *search, const struct hr_called *called,
                         const struct hr_member *method, const struct hr_class *receiver);
