#include "dex/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "dex/mapping.h"

struct text {
  HR_LIST(char) chars;
};

static void append(struct text *text, const char *more) {
  for (; *more; more++) HR_PUSH(text->chars, *more);
}

static char *finish(struct text *text) {
  HR_PUSH(text->chars, '\0');
  return text->chars.items;
}

// Dex writes a character beyond 16 bits as two surrogates of three bytes each, and UTF-8 as four
// bytes. Returns the bytes of `from` that were used.
static size_t append_character(struct text *text, const char *from) {
  const unsigned char *at = (const unsigned char *)from;
  if (strnlen(from, 6) < 6 || at[0] != 0xed || at[1] >> 4 != 0xa || at[3] != 0xed ||
      at[4] >> 4 != 0xb) {
    HR_PUSH(text->chars, (char)(*from == '/' ? '.' : *from));
    return 1;
  }
  uint32_t high = (at[1] & 0xfU) << 6 | (at[2] & 0x3fU),
           low = (at[4] & 0xfU) << 6 | (at[5] & 0x3fU);
  uint32_t point = 0x10000 + (high << 10 | low);
  HR_PUSH(text->chars, (char)(0xf0 | point >> 18));
  for (int shift = 12; shift >= 0; shift -= 6) {
    HR_PUSH(text->chars, (char)(0x80 | (point >> shift & 0x3f)));
  }
  return 6;
}

static char *dotted(const char *name) {
  struct text text = {0};
  while (*name && *name != ';') name += append_character(&text, name);
  return finish(&text);
}

static char *class_name(const char *descriptor) {
  return dotted(descriptor + (*descriptor == 'L'));
}

static void append_type(struct text *text, const char *descriptor,
                        const struct hr_mapping *mapping) {
  static const char codes[] = "ZBSCIJFDV";
  static const char *const primitives[] = {"boolean", "byte",  "short",  "char", "int",
                                           "long",    "float", "double", "void"};
  size_t dimensions = strspn(descriptor, "[");
  descriptor += dimensions;
  const char *code = *descriptor ? strchr(codes, *descriptor) : NULL;
  char *name = class_name(descriptor);
  const struct hr_mapped_class *mapped = hr_mapping_class(mapping, name);
  append(text, code ? primitives[code - codes] : mapped ? mapped->source : name);
  free(name);
  while (dimensions-- > 0) append(text, "[]");
}

char *hr_dex_class_name(const struct hr_class *class) {
  return class_name(hr_class_descriptor(class));
}

char *hr_source_class_name(const struct hr_class *class) {
  struct text text = {0};
  append_type(&text, hr_class_descriptor(class), class->artifact->mapping);
  return finish(&text);
}

static char *parameter_list(const struct hr_class *context, uint32_t proto) {
  const struct hr_dex *dex = hr_class_dex(context);
  struct hr_dex_table types = hr_dex_parameters(dex, proto);
  struct text text = {0};
  for (uint32_t i = 0; i < types.count; i++) {
    if (i > 0) append(&text, ",");
    append_type(&text, hr_dex_type(dex, hr_dex_listed_type(types, i)), context->artifact->mapping);
  }
  return finish(&text);
}

char *hr_source_member_name(const struct hr_class *context, uint32_t id, bool is_method) {
  const struct hr_dex *dex = hr_class_dex(context);
  const struct hr_mapping *mapping = context->artifact->mapping;
  struct hr_dex_reference member = hr_dex_reference(dex, id, is_method);
  char *owner = class_name(hr_dex_type(dex, member.owner));
  char *name = dotted(hr_dex_string(dex, member.name));
  char *parameters = is_method ? parameter_list(context, member.type) : NULL;
  const struct hr_mapped_class *mapped = hr_mapping_class(mapping, owner);
  const char *source = mapped ? hr_mapping_member(mapping, mapped, name, parameters) : NULL;
  char *whole = hr_text_format(is_method ? "%s.%s(%s)" : "%s.%s%s", mapped ? mapped->source : owner,
                               source ? source : name, is_method ? parameters : "");
  free(owner);
  free(name);
  free(parameters);
  return whole;
}

char *hr_class_location(const struct hr_class *class) {
  const char *entry = class->part->entry;
  return hr_text_format("%s%s%s", class->artifact->path, entry ? "!" : "", entry ? entry : "");
}

enum { SHORT_NAME = 3, SHORT_CAPITALISED_NAME = 2, SHORT_PACKAGE = 2 };

// Shrinkers count up from "a", through capitals as well. People capitalise their classes, and
// seldom keep a short one in a short package.
static bool looks_shrunk(const char *name, bool are_identical) {
  const char *dot = strrchr(name, '.'), *simple = dot ? dot + 1 : name;
  size_t length = strcspn(simple, "$");
  if (islower((unsigned char)*simple)) return length <= SHORT_NAME;
  if (are_identical || length == 0 || length > SHORT_CAPITALISED_NAME) return false;
  for (const char *part = name; part < simple; part += strcspn(part, ".") + 1) {
    if (strcspn(part, ".") > SHORT_PACKAGE) return false;
  }
  return true;
}

bool hr_names_collide(const struct hr_class *a, const struct hr_class *b, bool are_identical) {
  char *name = hr_dex_class_name(a);
  const struct hr_mapped_class *first = hr_mapping_class(a->artifact->mapping, name);
  const struct hr_mapped_class *second = hr_mapping_class(b->artifact->mapping, name);
  const struct hr_mapped_class *known = first ? first : second;
  bool collide;
  if (first && second) {
    collide = strcmp(first->source, second->source) != 0;
  } else {
    collide = known ? strcmp(known->source, name) != 0 : looks_shrunk(name, are_identical);
  }
  free(name);
  return collide;
}

size_t hr_library_length(const char *name) {
  // Publishers of many libraries, whose names take one more part.
  static const char *const publishers[] = {
      "com.alibaba.",  "com.android.", "com.facebook.", "com.github.", "com.google.",
      "com.squareup.", "com.tencent.", "io.github.",    "org.apache.", "org.jetbrains."};
  enum { LONGEST_DOMAIN = 3 };
  bool is_qualified = strcspn(name, ".") <= LONGEST_DOMAIN || strncmp(name, "android", 7) == 0;
  int parts = is_qualified ? 2 : 1;
  for (size_t i = 0; i < sizeof publishers / sizeof *publishers; i++) {
    if (strncmp(name, publishers[i], strlen(publishers[i])) == 0) parts++;
  }
  size_t length = 0;
  for (const char *dot = strchr(name, '.'); dot && parts-- > 0; dot = strchr(dot + 1, '.')) {
    length = (size_t)(dot - name);
  }
  return length;
}
