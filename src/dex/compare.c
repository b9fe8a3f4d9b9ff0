#include "dex/compare.h"

#include "dex/fingerprint.h"

static bool is_lacking(const struct hr_member *member, const struct hr_lineage *winner) {
  uint32_t access = member->item.access;
  if (access & HR_ACCESS_PRIVATE) return false;
  if (access & HR_ACCESS_CONSTRUCTOR) return !(access & HR_ACCESS_STATIC);
  return hr_lineage_member(winner, member->signature) == NULL && !hr_object_has(member);
}

static bool are_alike(const struct hr_member *a, const struct hr_member *b) {
  return a->item.access == b->item.access &&
         hr_code_fingerprint(hr_class_dex(a->owner), a->item.code_offset) ==
             hr_code_fingerprint(hr_class_dex(b->owner), b->item.code_offset);
}

static const struct hr_member *added_member(struct hr_class *shadowed, struct hr_class *winner) {
  const struct hr_member *members = hr_class_members(winner);
  if (winner->member_count == shadowed->member_count) return NULL;
  for (uint32_t i = 0; i < winner->member_count; i++) {
    if (hr_class_member(shadowed, members[i].signature) == NULL) return &members[i];
  }
  return NULL;
}

struct hr_comparison hr_compare_classes(struct hr_class *shadowed, struct hr_class *winner,
                                        struct hr_search_path loader) {
  const struct hr_member *members = hr_class_members(shadowed), *changed = NULL, *lacking = NULL;
  struct hr_lineage lineage = {0};
  for (uint32_t i = 0; lacking == NULL && i < shadowed->member_count; i++) {
    const struct hr_member *twin = hr_class_member(winner, members[i].signature);
    if (twin == NULL) {
      if (lineage.ancestors.count == 0) hr_lineage_of(&lineage, winner, loader);
      if (is_lacking(&members[i], &lineage)) lacking = &members[i];
    }
    if (changed == NULL && (twin == NULL || !are_alike(&members[i], twin))) changed = &members[i];
  }
  hr_lineage_free(&lineage);
  if (lacking) return (struct hr_comparison){HR_WINNER_LACKS_MEMBER, lacking};
  if (changed == NULL) changed = added_member(shadowed, winner);
  bool differ =
      changed || hr_declaration_fingerprint(hr_class_dex(shadowed), hr_class_item(shadowed)) !=
                     hr_declaration_fingerprint(hr_class_dex(winner), hr_class_item(winner));
  return (struct hr_comparison){differ ? HR_BODIES_DIFFER : HR_IDENTICAL, changed};
}
