// How a class loader finds a class, and its ancestors.
#pragma once

#include "dex/artifact.h"

enum { HR_MAX_SUPERCLASSES = 256, HR_MAX_SUPERTYPES = 10000 };

// The artifacts that a class loader searches, in order.
struct hr_search_path {
  struct hr_artifact *const *artifacts;
  size_t count;
  const struct hr_index *first_holders; // or NULL; from hr_first_holders()
};

// Keeps a search quick however many artifacts there are. Clear it after the last.
struct hr_index hr_first_holders(struct hr_search_path path);

// The class that the loader finds under that name, or NULL.
struct hr_class *hr_search(struct hr_search_path path, uint64_t name_hash);

struct hr_ancestor {
  uint64_t name_hash;
  const char *descriptor;
  struct hr_class *class; // NULL if no artifact has it, as for Android's own classes
  bool is_interface;
};

// A class, then its superclasses, then all their interfaces. Starts zeroed and can be used again.
struct hr_lineage {
  HR_LIST(struct hr_ancestor) ancestors;
  struct hr_index later; // the names of all but the first few
};

// False if it was cut short at HR_MAX_SUPERCLASSES or HR_MAX_SUPERTYPES.
bool hr_lineage_of(struct hr_lineage *lineage, struct hr_class *class, struct hr_search_path path);
bool hr_lineage_has(const struct hr_lineage *lineage, uint64_t name_hash);
void hr_lineage_free(struct hr_lineage *lineage);

// The nearest member with that signature, as the linker finds it; or NULL.
struct hr_member *hr_lineage_member(const struct hr_lineage *lineage, uint64_t signature);

// Whether every class has this method, from java.lang.Object.
bool hr_object_has(const struct hr_member *member);
