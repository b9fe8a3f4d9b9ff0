#include "dex/call_sites.h"

#include <stdlib.h>

// A dispatched call is weighed again for each receiver, so what that reads must be bounded: past
// the first few, a site is kept only if it outranks all before it.
enum { PLAIN_SITES = 16, UNITS_SEARCHED_FOR_NEW = 1024 };

static void add_site(struct hr_call_sites *sites, uint32_t id, enum hr_invoke kind,
                     struct hr_site site, uint32_t rank) {
  uint32_t *slot = &sites->slots[id * 2 + hr_is_dispatched(kind)];
  uint32_t number = (uint32_t)sites->sites.count;
  if (*slot == 0) {
    HR_PUSH(sites->called,
            (struct hr_called){id, kind, number, number, 0, {UINT32_MAX, UINT32_MAX}});
    *slot = (uint32_t)sites->called.count;
  }
  struct hr_called *called = &sites->called.items[*slot - 1];
  if (rank < called->lowest_rank[site.is_in_try]) {
    called->lowest_rank[site.is_in_try] = rank;
  } else if (sites->sites.items[called->last_site].caller == site.caller ||
             (hr_is_dispatched(kind) && called->site_count >= PLAIN_SITES)) {
    return;
  }
  if (called->site_count++ > 0) sites->sites.items[called->last_site].next = number;
  called->last_site = number;
  HR_PUSH(sites->sites, site);
}

void hr_call_sites_add(struct hr_call_sites *sites, const struct hr_caller *caller, uint32_t number,
                       const enum hr_relation *relations) {
  const struct hr_dex *dex = hr_class_dex(caller->owner);
  if (sites->slots == NULL) sites->slots = hr_zeroed(dex->methods.count, 2 * sizeof(uint32_t));
  struct hr_dex_code code = hr_dex_code(dex, caller->method.code_offset);
  struct hr_dex_try block = {0}; // they are in order, and do not overlap
  uint32_t next_block = 0;
  for (struct hr_instruction it = {0}; hr_next_instruction(&code, &it);) {
    enum hr_invoke kind = hr_invoke_kind(it.opcode);
    if (kind == HR_INVOKE_NONE) continue;
    uint32_t id = hr_instruction_unit(&it, 1);
    if (id >= dex->methods.count) continue;
    enum hr_relation least = hr_is_dispatched(kind) ? HR_ABOVE_AFFECTED : HR_AFFECTED;
    if (relations[hr_dex_reference(dex, id, true).owner] >= least) {
      while (it.position >= (uint64_t)block.start + block.unit_count && next_block < code.tries) {
        block = hr_dex_try(dex, &code, next_block++);
      }
      struct hr_site site = {number, it.position - block.start < block.unit_count, HR_DEX_NO_INDEX};
      add_site(sites, id, kind, site, hr_rank(caller->since, caller->route));
    }
  }
}

void hr_call_sites_free(struct hr_call_sites *sites) {
  free(sites->called.items);
  free(sites->sites.items);
  free(sites->slots);
}

bool hr_caller_creates(const struct hr_caller *caller, const struct hr_class *class) {
  const struct hr_dex *dex = hr_class_dex(caller->owner);
  struct hr_dex_code code = hr_dex_code(dex, caller->method.code_offset);
  if (code.unit_count > UNITS_SEARCHED_FOR_NEW) code.unit_count = UNITS_SEARCHED_FOR_NEW;
  for (struct hr_instruction it = {0}; hr_next_instruction(&code, &it);) {
    uint32_t type;
    if (it.opcode == HR_OP_NEW_INSTANCE &&
        hr_instruction_operand(dex, &it, &type) == HR_POOL_TYPE &&
        hr_dex_type_hash(dex, type) == class->name_hash) {
      return true;
    }
  }
  return false;
}
