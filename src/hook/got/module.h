// A loaded library or program, as its dynamic section describes it.
//
// Libraries that resist analysis scramble or unmap their own tables, so each table is checked
// against the segments that were loaded before it is used.
#pragma once

#include <link.h>

#include "hook/got/relocations.h"

enum { HR_JUMP_TABLE, HR_DATA_TABLE, HR_PACKED_TABLE, HR_TABLES };

struct hr_module {
  const struct dl_phdr_info *image;
  const ElfW(Sym) * symbols;
  size_t symbol_limit; // no more than this many fit in their segment
  const char *strings;
  size_t strings_size;
  const uint32_t *gnu_hash, *sysv_hash;
  const uint16_t *versions;
  struct hr_relocation_table tables[HR_TABLES];
  uintptr_t readable;    // the last address that was found to be
  size_t relative_count; // the data table starts with this many entries that name no symbol
  bool tags_variables;   // ARM64's memory tagging: touching one through a plain address faults
};

// False if the image has no usable dynamic symbols. `module` keeps a pointer to `image`.
bool hr_module_open(struct hr_module *module, const struct dl_phdr_info *image);

// The loaded segment that holds an address, or NULL.
const ElfW(Phdr) * hr_module_segment(const struct dl_phdr_info *image, uintptr_t address);

// The name of a symbol; "" if the index or the name lies outside its table.
const char *hr_module_symbol_name(const struct hr_module *module, size_t index);

// The address that the module itself gives this name, in its default version, or 0.
uintptr_t hr_module_lookup(const struct hr_module *module, const char *name);

// The same in the first loaded library whose file name starts with `library` and that defines the
// name. Unlike dlsym, it reaches those that an app may not open, such as libart from Android 7.
uintptr_t hr_module_find(const char *library, const char *name);
