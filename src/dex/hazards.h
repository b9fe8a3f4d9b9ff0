// Searches an artifact's code for the calls that go wrong once some of its classes are shadowed.
#pragma once

#include "dex/inlining.h"
#include "dex/lineage.h"

// What goes wrong when ART looks up an inlined frame, the worst last. All but the first two abort.
enum hr_failure {
  HR_FAILS_NOT,
  HR_FAILS_CONSTANT, // the inlined code's strings and classes are looked up in the winner's file
  HR_FAILS_UNOPENED, // no class has been loaded from the dex file that the method was inlined from
  HR_FAILS_CROSSED,  // the method is found in another dex file
  HR_FAILS_MISSING,  // the winner has no such method, or its class is not found
};

struct hr_method_name {
  const struct hr_class *class; // whose dex file `id` belongs to
  uint32_t id;
};

// A call that shows a hazard; `steps` is NULL if there is none.
struct hr_evidence {
  // For free(). The compiled method first, and each later one inlined into the one before. For an
  // early load, the last is the method that the call names.
  struct hr_method_name *steps;
  uint8_t step_count;
  uint8_t route;   // enum hr_route, of the least certain step
  uint8_t since;   // enum hr_since
  uint8_t failure; // enum hr_failure
};

// What becomes of one class of the artifact.
struct hr_fate {
  struct hr_class *winner; // the class that is loaded instead, or NULL
  struct hr_evidence abort, wrong_constant, early_load;
};

// How an artifact is loaded.
struct hr_loading {
  struct hr_search_path classes; // where its code finds classes
  struct hr_search_path winners; // where the code of a class that shadows one of its own does
  bool is_child_first, is_host;
};

// Fills in the evidence of `fates`, which has the winner for each of the artifact's classes.
// Returns NULL, or a class with too many ancestors.
const struct hr_class *hr_find_hazards(struct hr_artifact *artifact, struct hr_fate *fates,
                                       const struct hr_loading *loading);
