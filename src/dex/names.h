// Classes and members as people write them. Every name is UTF-8, and for free().
#pragma once

#include "dex/artifact.h"

// "a.b", as in the dex file.
char *hr_dex_class_name(const struct hr_class *class);

// "app.Item", through the mapping of the class's artifact if it has one.
char *hr_source_class_name(const struct hr_class *class);

// "app.Item.add(int,java.lang.String)" or "app.Item.count", through that mapping too. `id` belongs
// to the dex file of `context`.
char *hr_source_member_name(const struct hr_class *context, uint32_t id, bool is_method);
static inline char *hr_member_name(const struct hr_member *member) {
  return hr_source_member_name(member->owner, member->item.id, member->item.is_method);
}

// "app.apk!classes2.dex", or the path of a bare dex file.
char *hr_class_location(const struct hr_class *class);

// Whether two classes of one name, in different artifacts, have it only because each was shrunk
// apart. Their mappings decide that; without both, the look of the name does.
bool hr_names_collide(const struct hr_class *a, const struct hr_class *b, bool are_identical);

// How much of a dotted class name is the package of its library: "okhttp3" for
// okhttp3.internal.Util, "com.google.gson" for com.google.gson.stream.JsonReader.
size_t hr_library_length(const char *name);
