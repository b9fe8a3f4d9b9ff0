// An artifact is one file that is shipped: a host, a plugin or a patch. It is compiled as a whole.
#pragma once

#include "dex/dex_file.h"
#include "dex/index.h"

struct hr_artifact;
struct hr_mapping;

// A dex file of an artifact.
struct hr_part {
  struct hr_dex dex;
  char *entry;   // its name in the archive; NULL for a bare file
  void *storage; // what dex.data points to, if this part owns that
  size_t first_class;
};

struct hr_class;

struct hr_member {
  uint64_t signature;
  struct hr_class *owner;
  struct hr_dex_member item;
  uint8_t frame_use; // what inlining.c has worked out, or 0; for its own artifact's thread
};

struct hr_class {
  struct hr_artifact *artifact;
  const struct hr_part *part;
  uint64_t name_hash;
  uint32_t definition; // its index in the dex file
  uint32_t access;
  _Atomic uint32_t member_count;
  struct hr_member *_Atomic members; // both are set by hr_class_members, on any thread
};

struct hr_artifact {
  const char *path;
  const struct hr_mapping *mapping; // or NULL
  HR_LIST(struct hr_part) parts;    // in the order in which ART searches them
  HR_LIST(char *) skipped;          // dex files in the archive that ART does not load
  struct hr_class *classes;
  size_t class_count, method_count;
  struct hr_index by_name;
};

// Lists and indexes the classes, once all the parts are there.
void hr_artifact_index(struct hr_artifact *artifact);
void hr_artifact_free(struct hr_artifact *artifact);

// The first class of that name, which is the one that the artifact's compiler sees; or NULL.
struct hr_class *hr_artifact_find(const struct hr_artifact *artifact, uint64_t name_hash);

static inline const struct hr_dex *hr_class_dex(const struct hr_class *class) {
  return &class->part->dex;
}
static inline struct hr_dex_class hr_class_item(const struct hr_class *class) {
  return hr_dex_class(hr_class_dex(class), class->definition);
}
static inline const char *hr_class_descriptor(const struct hr_class *class) {
  return hr_dex_type(hr_class_dex(class), hr_class_item(class).type);
}

// The class's own member_count fields and methods, sorted by signature.
struct hr_member *hr_class_members(struct hr_class *class);

// One of those, or NULL.
struct hr_member *hr_class_member(struct hr_class *class, uint64_t signature);
