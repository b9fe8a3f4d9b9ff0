#include "hook/got/module.h"

#include <string.h>

#include "hook/got/images.h"
#include "hook/got/memory.h"

// Tags that glibc's elf.h lacks. Each is followed by the tag of its size.
enum { PACKED_REL = 0x6000000f, PACKED_RELA = 0x60000011 };
enum { MEMTAG_GLOBALS = 0x7000000d, HIDDEN_VERSION = 0x8000, SMALLEST_PAGE = 4096 };

const ElfW(Phdr) * hr_module_segment(const struct dl_phdr_info *image, uintptr_t address) {
  for (size_t i = 0; i < image->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD &&
        address - image->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
      return segment;
    }
  }
  return NULL;
}

// How many bytes of its segment lie at and after an address.
static size_t room_at(const struct dl_phdr_info *image, const void *address) {
  const ElfW(Phdr) *segment = hr_module_segment(image, (uintptr_t)address);
  if (!segment || !(segment->p_flags & PF_R)) return 0;
  return image->dlpi_addr + segment->p_vaddr + segment->p_memsz - (uintptr_t)address;
}

// The table that a dynamic entry points to, or NULL if it is not there to be read.
static const void *table_at(struct hr_module *module, uintptr_t value) {
  const struct dl_phdr_info *image = module->image;
  uintptr_t address = image->dlpi_addr + value;
#ifdef __GLIBC__
  if (hr_module_segment(image, value)) address = value; // it relocates most of these entries
#endif
  if (room_at(image, (const void *)address) == 0) return NULL;
  if ((address ^ module->readable) >= SMALLEST_PAGE && !hr_got_readable(address)) return NULL;
  module->readable = address;
  return (const void *)address;
}

static void read_entry(struct hr_module *module, const ElfW(Dyn) * entry) {
  struct hr_relocation_table *jump = &module->tables[HR_JUMP_TABLE];
  struct hr_relocation_table *data = &module->tables[HR_DATA_TABLE];
  struct hr_relocation_table *packed = &module->tables[HR_PACKED_TABLE];
  uintptr_t value = entry->d_un.d_ptr;
  // clang-format off
  switch (entry->d_tag) {
    case DT_SYMTAB: module->symbols = table_at(module, value); break;
    case DT_STRTAB: module->strings = table_at(module, value); break;
    case DT_STRSZ: module->strings_size = value; break;
    case DT_GNU_HASH: module->gnu_hash = table_at(module, value); break;
    case DT_HASH: module->sysv_hash = table_at(module, value); break;
    case DT_VERSYM: module->versions = table_at(module, value); break;
    case DT_JMPREL: jump->bytes = table_at(module, value); break;
    case DT_PLTRELSZ: jump->size = value; break;
    case DT_PLTREL: jump->has_addends = value == DT_RELA; break;
    case DT_RELSZ: case DT_RELASZ: data->size = value; break;
    case DT_RELCOUNT: case DT_RELACOUNT: module->relative_count = value; break;
    case PACKED_REL + 1: case PACKED_RELA + 1: packed->size = value; break;
    case DT_REL: case DT_RELA:
      data->bytes = table_at(module, value);
      data->has_addends = entry->d_tag == DT_RELA;
      break;
    case PACKED_REL: case PACKED_RELA:
      packed->bytes = table_at(module, value);
      packed->has_addends = entry->d_tag == PACKED_RELA;
      packed->packed = true;
      break;
#ifdef __aarch64__
    case MEMTAG_GLOBALS: module->tags_variables = true; break;
#endif
    default: break;
  }
  // clang-format on
}

bool hr_module_open(struct hr_module *module, const struct dl_phdr_info *image) {
  *module = (struct hr_module){.image = image, .readable = (uintptr_t)image->dlpi_phdr};
  for (size_t i = 0; i < image->dlpi_phnum; i++) {
    if (image->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(image->dlpi_addr + image->dlpi_phdr[i].p_vaddr);
    size_t left = hr_got_readable((uintptr_t)entry) ? room_at(image, entry) / sizeof *entry : 0;
    for (; left > 0 && entry->d_tag != DT_NULL; left--) read_entry(module, entry++);
  }
  for (struct hr_relocation_table *table = module->tables; table < module->tables + HR_TABLES;
       table++) {
    bool aligned = table->packed || (uintptr_t)table->bytes % sizeof(uintptr_t) == 0;
    if (!table->bytes || !aligned || table->size > room_at(image, table->bytes)) table->size = 0;
  }
  if (!module->symbols || !module->strings) return false;
  module->symbol_limit = room_at(image, module->symbols) / sizeof *module->symbols;
  return module->strings_size - 1 < room_at(image, module->strings);
}

const char *hr_module_symbol_name(const struct hr_module *module, size_t index) {
  bool inside =
      index < module->symbol_limit && module->symbols[index].st_name < module->strings_size;
  return inside ? module->strings + module->symbols[index].st_name : "";
}

static uintptr_t definition_at(const struct hr_module *module, size_t index, const char *name) {
  if (strcmp(hr_module_symbol_name(module, index), name) != 0) return 0;
  const ElfW(Sym) *symbol = &module->symbols[index];
  bool hidden = module->versions && (module->versions[index] & HIDDEN_VERSION);
  return hidden || symbol->st_shndx == SHN_UNDEF ? 0 : module->image->dlpi_addr + symbol->st_value;
}

static uintptr_t lookup_gnu(const struct hr_module *module, const char *name) {
  const uint32_t *table = module->gnu_hash;
  size_t words = room_at(module->image, table) / sizeof *table;
  enum { BUCKETS, FIRST_SYMBOL, FILTER_SIZE, FILTER_SHIFT, HEADER };
  if (words < HEADER || table[BUCKETS] - 1 >= words || table[FILTER_SIZE] >= words) return 0;
  size_t buckets = HEADER + table[FILTER_SIZE] * (UINTPTR_MAX > UINT32_MAX ? 2 : 1);
  size_t chains = buckets + table[BUCKETS];
  if (chains > words) return 0;

  uint32_t hash = 5381;
  for (const char *c = name; *c; c++) hash = hash * 33 + (uint8_t)*c;
  size_t index = table[buckets + hash % table[BUCKETS]];
  for (; index != 0 && index - table[FIRST_SYMBOL] < words - chains; index++) {
    uint32_t link = table[chains + index - table[FIRST_SYMBOL]]; // the low bit ends the chain
    uintptr_t address = (link | 1) == (hash | 1) ? definition_at(module, index, name) : 0;
    if (address || (link & 1)) return address;
  }
  return 0;
}

static uintptr_t lookup_sysv(const struct hr_module *module, const char *name) {
  const uint32_t *table = module->sysv_hash;
  size_t words = room_at(module->image, table) / sizeof *table;
  enum { BUCKETS, SYMBOLS, HEADER };
  if (words < HEADER || table[BUCKETS] - 1 >= words || table[SYMBOLS] >= words) return 0;
  size_t chains = HEADER + table[BUCKETS];
  if (chains + table[SYMBOLS] > words) return 0;

  uint32_t hash = 0;
  for (const char *c = name; *c; c++) {
    hash = (hash << 4) + (uint8_t)*c;
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  size_t index = table[HEADER + hash % table[BUCKETS]];
  for (size_t left = table[SYMBOLS]; left > 0 && index != 0 && index < table[SYMBOLS]; left--) {
    uintptr_t address = definition_at(module, index, name);
    if (address) return address;
    index = table[chains + index];
  }
  return 0;
}

uintptr_t hr_module_lookup(const struct hr_module *module, const char *name) {
  if (module->gnu_hash) return lookup_gnu(module, name);
  return module->sysv_hash ? lookup_sysv(module, name) : 0;
}

struct wanted_symbol {
  const char *name;
  uintptr_t address;
};

static void look_in(const struct dl_phdr_info *image, void *data) {
  struct wanted_symbol *symbol = data;
  struct hr_module module;
  if (symbol->address == 0 && hr_module_open(&module, image)) {
    symbol->address = hr_module_lookup(&module, symbol->name);
  }
}

uintptr_t hr_module_find(const char *library, const char *name) {
  struct wanted_symbol symbol = {name, 0};
  hr_images_visit_named(library, look_in, &symbol);
  return symbol.address;
}
