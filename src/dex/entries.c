#include "dex/entries.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool matches(const char *pattern, const char *name) {
  return fnmatch(pattern, name, FNM_PATHNAME) == 0;
}

static int by_load_order(const void *left, const void *right) {
  const struct hr_dex_entry *a = left, *b = right;
  int base_first = matches("base/dex/*", b->name) - matches("base/dex/*", a->name);
  return base_first ? base_first : strverscmp(a->name, b->name);
}

// ART opens classes.dex, classes2.dex and so on, and stops at the first that is not there.
static bool pick_multidex(struct hr_dex_entries *entries) {
  char next[sizeof "classes4294967295.dex"] = "classes.dex";
  unsigned count = 0;
  for (size_t i = 0; i < entries->list.count; i++) {
    if (strcmp(entries->list.items[i].name, next) != 0) continue;
    entries->list.items[i].is_loaded = true;
    snprintf(next, sizeof next, "classes%u.dex", ++count + 1);
  }
  return count > 0;
}

struct hr_dex_entries hr_dex_entries(zip_t *archive) {
  struct hr_dex_entries entries = {0};
  zip_int64_t count = zip_get_num_entries(archive, 0);
  for (zip_int64_t i = 0; i < count; i++) {
    zip_stat_t entry;
    if (zip_stat_index(archive, (zip_uint64_t)i, 0, &entry) != 0) continue;
    const char *suffix = strrchr(entry.name, '.');
    if (suffix == NULL || strcasecmp(suffix, ".dex") != 0) continue;
    if (strncmp(entry.name, "__MACOSX/", strlen("__MACOSX/")) == 0) continue; // Finder's metadata
    HR_PUSH(entries.list, (struct hr_dex_entry){entry.name, entry.index, entry.size, false});
  }
  if (entries.list.count == 0) return entries;
  qsort(entries.list.items, entries.list.count, sizeof *entries.list.items, by_load_order);
  if (pick_multidex(&entries)) return entries;

  bool is_bundle = false;
  for (size_t i = 0; i < entries.list.count; i++) {
    struct hr_dex_entry *entry = &entries.list.items[i];
    is_bundle |= entry->is_loaded = matches("*/dex/classes*.dex", entry->name);
  }
  // Any other archive is just a folder of dex files.
  for (size_t i = 0; !is_bundle && i < entries.list.count; i++) {
    entries.list.items[i].is_loaded = true;
  }
  return entries;
}

bool hr_is_android_package(zip_t *archive) {
  bool has_manifest = zip_name_locate(archive, "AndroidManifest.xml", 0) >= 0 ||
                      zip_name_locate(archive, "BundleConfig.pb", 0) >= 0;
  return has_manifest && zip_name_locate(archive, "classes.jar", 0) < 0; // that is an AAR
}
