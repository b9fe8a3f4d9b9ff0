// Finds classes by name, and their members.
#include "dex/artifact.h"

#include <stdatomic.h>
#include <stdlib.h>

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

static int by_signature(const void *left, const void *right) {
  const struct hr_member *a = left, *b = right;
  return HR_COMPARE(a->signature, b->signature);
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
