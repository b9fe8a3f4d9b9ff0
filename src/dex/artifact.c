// Finds classes by name, their members, and their ancestors.
#include "dex/artifact.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { UNINDEXED_ANCESTORS = 64 }; // nearly every lineage is shorter, and quicker to scan

void hr_artifact_index(struct hr_artifact *artifact) {
  for (size_t i = 0; i < artifact->parts.count; i++) {
    struct hr_part *part = &artifact->parts.items[i];
    part->first_class = artifact->class_count;
    artifact->class_count += part->dex.classes.count;
    artifact->method_count += part->dex.defined_methods;
  }
  artifact->classes = hr_zeroed(artifact->class_count, sizeof *artifact->classes);
  for (size_t i = 0; i < artifact->parts.count; i++) {
    const struct hr_part *part = &artifact->parts.items[i];
    for (uint32_t definition = 0; definition < part->dex.classes.count; definition++) {
      struct hr_dex_class item = hr_dex_class(&part->dex, definition);
      uint64_t name_hash = hr_dex_type_hash(&part->dex, item.type);
      size_t number = part->first_class + definition;
      artifact->classes[number] = (struct hr_class){.artifact = artifact,
                                                    .part = part,
                                                    .name_hash = name_hash,
                                                    .definition = definition,
                                                    .access = item.access};
      if (hr_artifact_find(artifact, name_hash) == NULL) {
        hr_index_add(&artifact->by_name, name_hash, (uint32_t)number);
      }
    }
  }
}

void hr_artifact_free(struct hr_artifact *artifact) {
  for (size_t i = 0; i < artifact->class_count; i++) free(artifact->classes[i].members);
  for (size_t i = 0; i < artifact->parts.count; i++) {
    struct hr_part *part = &artifact->parts.items[i];
    hr_dex_close(&part->dex);
    free(part->entry);
    free(part->storage);
  }
  for (size_t i = 0; i < artifact->skipped.count; i++) free(artifact->skipped.items[i]);
  free(artifact->skipped.items);
  free(artifact->parts.items);
  free(artifact->classes);
  hr_index_clear(&artifact->by_name);
}

struct hr_class *hr_artifact_find(const struct hr_artifact *artifact, uint64_t name_hash) {
  const struct hr_index_entry *entry = hr_index_find(&artifact->by_name, name_hash, NULL);
  return entry ? &artifact->classes[entry->value] : NULL;
}

struct hr_class *hr_search(struct hr_search_path path, uint64_t name_hash) {
  struct hr_class *class = NULL;
  for (size_t i = 0; class == NULL && i < path.count; i++) {
    class = hr_artifact_find(path.artifacts[i], name_hash);
  }
  return class;
}

static int by_signature(const void *left, const void *right) {
  const struct hr_member *a = left, *b = right;
  return (a->signature > b->signature) - (a->signature < b->signature);
}

struct hr_member *hr_class_members(struct hr_class *class) {
  struct hr_member *known = class->members;
  if (known) return known;
  const struct hr_dex *dex = hr_class_dex(class);
  struct hr_dex_members items = hr_dex_members(dex, hr_class_item(class).members_offset);
  uint32_t count = items.left[0] + items.left[1] + items.left[2] + items.left[3];
  struct hr_member *members = hr_zeroed(count, sizeof *members), *next = members;
  for (struct hr_dex_member item; hr_dex_next_member(&items, &item);) {
    *next++ = (struct hr_member){hr_dex_signature(dex, item.id, item.is_method), class, item, 0};
  }
  qsort(members, count, sizeof *members, by_signature);
  class->member_count = count;
  if (atomic_compare_exchange_strong(&class->members, &known, members)) return members;
  free(members);
  return known;
}

struct hr_member *hr_class_member(struct hr_class *class, uint64_t signature) {
  struct hr_member *members = hr_class_members(class), key = {.signature = signature};
  return bsearch(&key, members, class->member_count, sizeof key, by_signature);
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
