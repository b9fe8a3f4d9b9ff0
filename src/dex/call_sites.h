// The calls that a set of methods in one dex file make, gathered by the method that they name.
#pragma once

#include "dex/artifact.h"
#include "dex/bytecode.h"
#include "dex/inlining.h"

// A method whose code is compiled: by itself, or inlined into another.
struct hr_caller {
  struct hr_class *owner;
  struct hr_dex_member method;
  enum hr_since since;   // from which version frames that are inlined here are kept
  enum hr_route route;   // the least certain on the way here
  uint32_t inlined_into; // a caller's number, or HR_DEX_NO_INDEX
};

// Lower means more versions of Android, or else more certainty.
static inline uint32_t hr_rank(unsigned since, unsigned route) { return since << 8 | route; }

struct hr_site {
  uint32_t caller; // its number
  bool is_in_try;
  uint32_t next; // the next site that names the same method, or HR_DEX_NO_INDEX
};

struct hr_called {
  uint32_t id;
  enum hr_invoke kind;
  uint32_t first_site, last_site, site_count;
  uint32_t lowest_rank[2]; // of its callers, by is_in_try
};

// Starts zeroed.
struct hr_call_sites {
  HR_LIST(struct hr_called) called;
  HR_LIST(struct hr_site) sites;
  uint32_t *slots; // by method id and kind: one more than a position in `called`, or 0
};

static inline bool hr_is_dispatched(enum hr_invoke kind) {
  return kind == HR_INVOKE_VIRTUAL || kind == HR_INVOKE_INTERFACE;
}

// How a type stands to the shadowed classes.
enum __attribute__((packed)) hr_relation {
  HR_UNRELATED,
  HR_ABOVE_AFFECTED, // it may be a supertype of an affected class, so only dispatched calls matter
  HR_AFFECTED,       // it or an ancestor is shadowed
};

// Adds those calls in caller `number` that can matter. `relations` is by type of its dex file.
void hr_call_sites_add(struct hr_call_sites *sites, const struct hr_caller *caller, uint32_t number,
                       const enum hr_relation *relations);

void hr_call_sites_free(struct hr_call_sites *sites);

// Whether the caller's own code has a `new` of the class; in a huge method, near its start.
bool hr_caller_creates(const struct hr_caller *caller, const struct hr_class *class);
