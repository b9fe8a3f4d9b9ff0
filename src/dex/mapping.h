// R8's and ProGuard's mapping.txt: the source's names for shrunk ones.
#pragma once

#include "dex/index.h"

struct hr_mapped_class {
  const char *source, *shrunk;
  size_t first_member, member_count;
  bool is_sorted; // its members, by shrunk name
};

struct hr_mapped_member {
  const char *shrunk, *source;
  const char *parameters; // as "int,app.Item"; NULL for a field
};

// Starts zeroed.
struct hr_mapping {
  HR_LIST(struct hr_mapped_class) classes;
  HR_LIST(struct hr_mapped_member) members;
  struct hr_index by_shrunk_name;
};

// Parses `text` in place; it must outlive the mapping. Returns 0, or the number of the first line
// that does not belong in a mapping.
size_t hr_mapping_parse(struct hr_mapping *mapping, char *text);
void hr_mapping_free(struct hr_mapping *mapping);

// By dotted name. NULL if it is not there, or if `mapping` is NULL.
const struct hr_mapped_class *hr_mapping_class(const struct hr_mapping *mapping,
                                               const char *shrunk);

// The source's name for a member, or NULL if the mapping does not settle it. `parameters` has the
// source's names of their types, and is NULL for a field. It sorts the class at first use, so only
// one thread may call it.
const char *hr_mapping_member(const struct hr_mapping *mapping, const struct hr_mapped_class *class,
                              const char *shrunk, const char *parameters);
