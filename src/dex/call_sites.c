#include "dex/call_sites.h"

#include <stdlib.h>

static void add_site(struct hr_call_sites *sites, uint32_t id, enum hr_invoke kind, uint32_t caller,
                     bool is_in_try) {
  uint32_t *slot = &sites->slots[id * 2 + hr_is_dispatched(kind)];
  uint32_t site = (uint32_t)sites->sites.count;
  if (*slot == 0) {
    HR_PUSH(sites->called, (struct hr_called){id, kind, site, site});
    *slot = (uint32_t)sites->called.count;
  } else {
    struct hr_called *called = &sites->called.items[*slot - 1];
    struct hr_site *last = &sites->sites.items[called->last_site];
    if (last->caller == caller) {
      last->is_in_try &= is_in_try;
      return;
    }
    last->next = called->last_site = site;
  }
  HR_PUSH(sites->sites, (struct hr_site){caller, is_in_try, HR_DEX_NO_INDEX});
}

void hr_call_sites_add(struct hr_call_sites *sites, const struct hr_caller *caller, uint32_t number,
                       const bool *wanted_types) {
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
    if (hr_is_dispatched(kind) || wanted_types[hr_dex_reference(dex, id, true).owner]) {
      while (it.position >= (uint64_t)block.start + block.unit_count && next_block < code.tries) {
        block = hr_dex_try(dex, &code, next_block++);
      }
      add_site(sites, id, kind, number, it.position - block.start < block.unit_count);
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
