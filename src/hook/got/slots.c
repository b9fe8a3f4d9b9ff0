#include "hook/got/slots.h"

#include "os/pages.h"

#if defined(__aarch64__)
enum { JUMP = R_AARCH64_JUMP_SLOT, ADDRESS = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
#elif defined(__arm__)
enum { JUMP = R_ARM_JUMP_SLOT, ADDRESS = R_ARM_GLOB_DAT, POINTER = R_ARM_ABS32 };
#elif defined(__x86_64__)
enum { JUMP = R_X86_64_JUMP_SLOT, ADDRESS = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#else
enum { JUMP = R_386_JMP_SLOT, ADDRESS = R_386_GLOB_DAT, POINTER = R_386_32 };
#endif

struct search {
  const struct hr_module *module;
  bool own;
  hr_slot_matcher *match;
  hr_slot_visitor *visit;
  void *context;
};

// Where pages are larger than a library was linked for, Android packs its code and data together.
static bool is_data(const struct dl_phdr_info *image, uintptr_t address) {
  const ElfW(Phdr) *segment = hr_module_segment(image, address);
  return segment && (segment->p_flags & (PF_W | PF_X)) == PF_W &&
         segment->p_align >= hr_page_size() && address % sizeof address == 0;
}

static void consider(const struct hr_relocation *relocation, void *data) {
  const struct search *search = data;
  const struct hr_module *module = search->module;
  uint32_t type = relocation->type;
  if (type != JUMP && type != ADDRESS && (type != POINTER || module->tags_variables)) return;
  if (relocation->addend != 0 || relocation->symbol >= module->symbol_limit) return;
  if (!search->own && module->symbols[relocation->symbol].st_shndx != SHN_UNDEF) return;

  int match = search->match(hr_module_symbol_name(module, relocation->symbol), search->context);
  uintptr_t slot = module->image->dlpi_addr + relocation->offset;
  if (match < 0 || !is_data(module->image, slot)) return;
  enum hr_slot_kind kind = type == JUMP      ? HR_SLOT_JUMP
                           : type == ADDRESS ? HR_SLOT_ADDRESS
                                             : HR_SLOT_POINTER;
  search->visit(match, (uintptr_t *)slot, kind, search->context);
}

void hr_slots_visit(const struct hr_module *module, bool own, hr_slot_matcher *match,
                    hr_slot_visitor *visit, void *context) {
  struct search search = {module, own, match, visit, context};
  for (size_t i = 0; i < HR_TABLES; i++) {
    struct hr_relocation_table table = module->tables[i];
    size_t entry = table.has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    if (i == HR_DATA_TABLE && table.size > 0 && module->relative_count <= table.size / entry) {
      table.bytes += module->relative_count * entry;
      table.size -= module->relative_count * entry;
    }
    hr_relocations_visit(&table, consider, &search);
  }
}
