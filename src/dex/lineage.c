#include "dex/lineage.h"

#include <stdlib.h>
#include <string.h>

enum { UNINDEXED_ANCESTORS = 64 }; // nearly every lineage is shorter, and quicker to scan

// The last artifact is left out: it is the host, which may be far the largest.
struct hr_index hr_first_holders(struct hr_search_path path) {
  struct hr_index holders = {0};
  for (uint32_t i = 0; i + 1 < path.count; i++) {
    for (size_t k = 0; k < path.artifacts[i]->class_count; k++) {
      uint64_t name_hash = path.artifacts[i]->classes[k].name_hash;
      if (hr_index_find(&holders, name_hash, NULL) == NULL) hr_index_add(&holders, name_hash, i);
    }
  }
  return holders;
}

struct hr_class *hr_search(struct hr_search_path path, uint64_t name_hash) {
  if (path.first_holders) {
    const struct hr_index_entry *holder = hr_index_find(path.first_holders, name_hash, NULL);
    return hr_artifact_find(path.artifacts[holder ? holder->value : path.count - 1], name_hash);
  }
  struct hr_class *class = NULL;
  for (size_t i = 0; class == NULL && i < path.count; i++) {
    class = hr_artifact_find(path.artifacts[i], name_hash);
  }
  return class;
}

// Adds a supertype that `child` names. Returns its class, unless that is unknown or already there.
static struct hr_class *add_ancestor(struct hr_lineage *lineage, const struct hr_class *child,
                                     uint32_t type, bool is_interface, struct hr_search_path path) {
  if (type == HR_DEX_NO_INDEX) return NULL;
  const struct hr_dex *dex = hr_class_dex(child);
  uint64_t name_hash = hr_dex_type_hash(dex, type);
  if (hr_lineage_has(lineage, name_hash)) return NULL;
  if (lineage->ancestors.count >= UNINDEXED_ANCESTORS) hr_index_add(&lineage->later, name_hash, 0);
  struct hr_class *class = hr_search(path, name_hash);
  HR_PUSH(lineage->ancestors,
          (struct hr_ancestor){name_hash, hr_dex_type(dex, type), class, is_interface});
  return class;
}

bool hr_lineage_of(struct hr_lineage *lineage, struct hr_class *class, struct hr_search_path path) {
  if (lineage->later.entries.count > 0) hr_index_clear(&lineage->later);
  lineage->ancestors.count = 0;
  HR_PUSH(lineage->ancestors, (struct hr_ancestor){class->name_hash, hr_class_descriptor(class),
                                                   class, class->access & HR_ACCESS_INTERFACE});
  while (class) {
    if (lineage->ancestors.count > HR_MAX_SUPERCLASSES) return false;
    class = add_ancestor(lineage, class, hr_class_item(class).superclass, false, path);
  }
  for (size_t next = 0; next < lineage->ancestors.count; next++) {
    const struct hr_class *child = lineage->ancestors.items[next].class;
    if (child == NULL) continue;
    struct hr_dex_table interfaces = hr_class_item(child).interfaces;
    for (uint32_t i = 0; i < interfaces.count; i++) {
      if (lineage->ancestors.count > HR_MAX_SUPERTYPES) return false;
      add_ancestor(lineage, child, hr_dex_listed_type(interfaces, i), true, path);
    }
  }
  return true;
}

bool hr_lineage_has(const struct hr_lineage *lineage, uint64_t name_hash) {
  for (size_t i = 0; i < lineage->ancestors.count && i < UNINDEXED_ANCESTORS; i++) {
    if (lineage->ancestors.items[i].name_hash == name_hash) return true;
  }
  return hr_index_find(&lineage->later, name_hash, NULL) != NULL;
}

void hr_lineage_free(struct hr_lineage *lineage) {
  free(lineage->ancestors.items);
  hr_index_clear(&lineage->later);
}

struct hr_member *hr_lineage_member(const struct hr_lineage *lineage, uint64_t signature) {
  for (size_t i = 0; i < lineage->ancestors.count; i++) {
    struct hr_class *class = lineage->ancestors.items[i].class;
    struct hr_member *member = class ? hr_class_member(class, signature) : NULL;
    if (member) return member;
  }
  return NULL;
}

bool hr_object_has(const struct hr_member *member) {
  static const struct {
    const char *name;
    uint32_t parameters;
  } methods[] = {{"toString", 0}, {"hashCode", 0}, {"equals", 1}, {"clone", 0}, {"finalize", 0}};
  if (!member->item.is_method) return false;
  const struct hr_dex *dex = hr_class_dex(member->owner);
  struct hr_dex_reference method = hr_dex_reference(dex, member->item.id, true);
  for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
    if (strcmp(hr_dex_string(dex, method.name), methods[i].name) == 0) {
      return hr_dex_parameters(dex, method.type).count == methods[i].parameters;
    }
  }
  return false;
}
