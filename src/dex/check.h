// Finds the classes that a host and its plugins define more than once, and grades each.
#pragma once

#include "dex/compare.h"
#include "dex/hazards.h"

enum hr_order {
  HR_PARENT_FIRST = 1, // each plugin has a loader of its own, which asks the host's first
  HR_CHILD_FIRST = 2,  // one loader searches the plugins as listed, and then the host
  HR_BOTH_ORDERS = HR_PARENT_FIRST | HR_CHILD_FIRST,
};

enum hr_level { HR_LEVEL_ERROR, HR_LEVEL_WARNING, HR_LEVEL_INFO, HR_LEVEL_COUNT };

// The worst first.
enum hr_kind {
  HR_KIND_INLINED_MISSING,
  HR_KIND_INLINED,
  HR_KIND_INLINED_ACROSS,
  HR_KIND_WRONG_CONSTANT,
  HR_KIND_LACKS_MEMBER,
  HR_KIND_DIFFERS,
  HR_KIND_IDENTICAL,
  HR_KIND_EARLY_LOAD,
  HR_KIND_MULTIDEX,
  HR_KIND_ISOLATED,
  HR_KIND_COUNT,
};

struct hr_dex_finding {
  enum hr_kind kind;
  enum hr_order orders;
  const struct hr_class *shadowed, *winner; // between isolated plugins: the later and the earlier
  struct hr_comparison comparison;
  struct hr_evidence evidence;
  bool is_name_collision; // a shrinker has given two unrelated classes one name
};

struct hr_dex_findings {
  HR_LIST(struct hr_dex_finding) list;
};

enum hr_level hr_level_of(enum hr_kind kind);

// Checks artifacts[0], the host, with the plugins after it, and adds to `findings`, which starts
// zeroed. Returns NULL, or for free() the reason that it could not.
char *hr_dex_check(struct hr_artifact *artifacts, size_t count, enum hr_order orders,
                   struct hr_dex_findings *findings);

void hr_dex_findings_free(struct hr_dex_findings *findings);
