// Picks the dex files of an APK, AAB, JAR or ZIP that would be loaded.
#pragma once

#include <zip.h>

#include "dex/index.h"

struct hr_dex_entry {
  const char *name; // lasts as long as the archive
  zip_uint64_t index, size;
  bool is_loaded;
};

struct hr_dex_entries {
  HR_LIST(struct hr_dex_entry) list;
};

// Every *.dex of the archive, in the order in which classes are looked up. Free list.items.
struct hr_dex_entries hr_dex_entries(zip_t *archive);

// Whether it is an Android package, which may well have no code.
bool hr_is_android_package(zip_t *archive);
