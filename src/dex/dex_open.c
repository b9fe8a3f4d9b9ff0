// Checks a dex file, so that nothing that reads it later can leave its bounds.
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "dex/dex_file.h"
#include "dex/index.h"
#include "dex/layout.h"

enum {
  OLDEST_VERSION = 35,
  CONTAINER_VERSION = 41,
  NEWEST_VERSION = 41,
  LITTLE_ENDIAN_TAG = 0x12345678,
  MAX_TYPES = 1 << 16,
  // Items may share code and lists. Counted at each use, they may come to this many times the file.
  MAX_SHARING = 16,
};

struct checker {
  struct hr_dex *dex;
  int64_t budget; // bytes that items may still claim
};

static unsigned version_of(const uint8_t *header) {
  const char *digits = (const char *)header + HEADER_VERSION;
  if (digits[3] != '\0' || strspn(digits, "0123456789") != 3) return 0;
  return (unsigned)strtoul(digits, NULL, 10);
}

char *hr_dex_check_header(const uint8_t *header, size_t size) {
  if (size == 0) return hr_text_format("it is empty");
  if (size >= 4 && (memcmp(header, "cdex", 4) == 0 || memcmp(header, "dey\n", 4) == 0 ||
                    memcmp(header, "vdex", 4) == 0)) {
    return hr_text_format(
        "it is dex that a device has optimised; give the file that was installed");
  }
  if (size < 4 || memcmp(header, "dex\n", 4) != 0)
    return hr_text_format("it is not a dex file or an archive of them");
  if (size < HR_DEX_HEADER_SIZE) return hr_text_format("it is truncated inside the dex header");
  unsigned version = version_of(header);
  if (version < OLDEST_VERSION || version > NEWEST_VERSION) {
    return hr_text_format("dex format '%.3s' is not among 035 to 041", header + HEADER_VERSION);
  }
  if (hr_dex_u32(header + HEADER_ENDIAN_TAG) != LITTLE_ENDIAN_TAG) {
    return hr_text_format("it is corrupt: the byte order tag is wrong");
  }
  uint32_t least = version < CONTAINER_VERSION ? HR_DEX_HEADER_SIZE : HR_DEX_CONTAINER_HEADER_SIZE;
  uint32_t claimed = hr_dex_u32(header + HEADER_FILE_SIZE);
  if (hr_dex_u32(header + HEADER_OWN_SIZE) != least || claimed < least) {
    return hr_text_format("it is corrupt: the sizes in the header are wrong");
  }
  if (claimed > size) {
    return hr_text_format("it is truncated: %zu bytes of %u are there", size, claimed);
  }
  return NULL;
}

static bool holds(const struct hr_dex *dex, uint64_t offset, uint64_t size) {
  return offset + size <= dex->size;
}

static char *locate(struct hr_dex *dex, const uint8_t *data, size_t size, size_t offset) {
  const uint8_t *header = data + offset;
  char *problem = hr_dex_check_header(header, size - offset);
  if (problem) return problem;
  dex->data = data;
  dex->header_offset = offset;
  dex->size = dex->end_offset = offset + hr_dex_u32(header + HEADER_FILE_SIZE);
  if (version_of(header) < CONTAINER_VERSION) {
    return offset == 0 ? NULL : hr_text_format("it is corrupt: a container holds an older format");
  }
  dex->size = hr_dex_u32(header + HEADER_CONTAINER_SIZE);
  if (dex->size > size) {
    return hr_text_format("it is truncated: %zu bytes of %zu are there", size, dex->size);
  }
  if (hr_dex_u32(header + HEADER_OWN_OFFSET) != offset || dex->end_offset > dex->size) {
    return hr_text_format("it is corrupt: a header disagrees with its container");
  }
  return NULL;
}

// The checks below return what is wrong, or NULL.

static const char *find_tables(struct checker *checker) {
  struct hr_dex *dex = checker->dex;
  const struct {
    struct hr_dex_table *table;
    uint32_t item_size;
  } tables[] = {
      {&dex->strings, STRING_ID_SIZE}, {&dex->types, TYPE_ID_SIZE},
      {&dex->protos, PROTO_ID_SIZE},   {&dex->fields, MEMBER_ID_SIZE},
      {&dex->methods, MEMBER_ID_SIZE}, {&dex->classes, CLASS_DEF_SIZE},
  };
  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
    const uint8_t *entry = dex->data + dex->header_offset + HEADER_TABLES + i * 8;
    uint32_t count = hr_dex_u32(entry), offset = count ? hr_dex_u32(entry + 4) : 0;
    if (!holds(dex, offset, (uint64_t)count * tables[i].item_size)) {
      return "a table lies outside the file";
    }
    *tables[i].table = (struct hr_dex_table){dex->data + offset, count};
  }
  return dex->types.count > MAX_TYPES ? "it has more types than dex allows" : NULL;
}

static const char *hash_strings(struct checker *checker) {
  struct hr_dex *dex = checker->dex;
  dex->string_hashes = hr_zeroed(dex->strings.count, sizeof *dex->string_hashes);
  size_t total = 0;
  for (uint32_t i = 0; i < dex->strings.count; i++) {
    const char *text = hr_dex_string(dex, i);
    size_t room = (size_t)((const char *)dex->data + dex->size - text);
    size_t length = strnlen(text, room);
    if (length == room) return "a string runs past the end of the file";
    total += length;
    if (total > dex->size) return "its strings overlap";
    dex->string_hashes[i] = hr_hash_bytes(text, length);
  }
  return NULL;
}

static const char *check_types(struct checker *checker) {
  const struct hr_dex *dex = checker->dex;
  for (size_t i = 0; i < dex->types.count; i++) {
    if (hr_dex_u32(dex->types.items + i * TYPE_ID_SIZE) >= dex->strings.count) {
      return "a type has no name";
    }
  }
  return NULL;
}

static const char *claim(struct checker *checker, uint64_t bytes) {
  checker->budget -= (int64_t)bytes;
  return checker->budget < 0 ? "its items overlap over 16 times" : NULL;
}

static const char *check_type_list(struct checker *checker, uint32_t offset) {
  const struct hr_dex *dex = checker->dex;
  if (offset == 0) return NULL;
  if (!holds(dex, offset, 4)) return "a list of types lies outside the file";
  struct hr_dex_table list = {dex->data + offset + 4, hr_dex_u32(dex->data + offset)};
  uint64_t bytes = (uint64_t)list.count * sizeof(uint16_t);
  if (!holds(dex, offset, 4 + bytes)) return "a list of types lies outside the file";
  for (uint32_t i = 0; i < list.count; i++) {
    if (hr_dex_listed_type(list, i) >= dex->types.count) return "a list has an unknown type";
  }
  return claim(checker, bytes);
}

static const char *hash_protos(struct checker *checker) {
  struct hr_dex *dex = checker->dex;
  dex->proto_hashes = hr_zeroed(dex->protos.count, sizeof *dex->proto_hashes);
  for (uint32_t proto = 0; proto < dex->protos.count; proto++) {
    const uint8_t *item = dex->protos.items + (size_t)proto * PROTO_ID_SIZE;
    uint32_t result = hr_dex_u32(item + PROTO_RETURN_TYPE);
    if (result >= dex->types.count) return "a method returns an unknown type";
    const char *fault = check_type_list(checker, hr_dex_u32(item + PROTO_PARAMETERS));
    if (fault) return fault;
    struct hr_dex_table parameters = hr_dex_parameters(dex, proto);
    uint64_t hash = hr_hash_mix(0, hr_dex_type_hash(dex, result));
    for (uint32_t i = 0; i < parameters.count; i++) {
      hash = hr_hash_mix(hash, hr_dex_type_hash(dex, hr_dex_listed_type(parameters, i)));
    }
    dex->proto_hashes[proto] = hash;
  }
  return NULL;
}

static bool references_are_known(const struct hr_dex *dex, bool is_method) {
  uint32_t count = (is_method ? dex->methods : dex->fields).count;
  uint32_t types = (is_method ? dex->protos : dex->types).count;
  for (uint32_t id = 0; id < count; id++) {
    struct hr_dex_reference member = hr_dex_reference(dex, id, is_method);
    if (member.owner >= dex->types.count || member.type >= types) return false;
    if (member.name >= dex->strings.count) return false;
  }
  return true;
}

static const char *check_references(struct checker *checker) {
  if (!references_are_known(checker->dex, false)) return "a field has an unknown name or type";
  if (!references_are_known(checker->dex, true)) return "a method has an unknown name or type";
  return NULL;
}

static const char *check_code(struct checker *checker, uint32_t offset) {
  const struct hr_dex *dex = checker->dex;
  if (!holds(dex, offset, CODE_HEADER_SIZE)) return "a method's code lies outside the file";
  struct hr_dex_code code = hr_dex_code(dex, offset);
  uint64_t bytes =
      (uint64_t)code.unit_count * sizeof(uint16_t) + (uint64_t)code.tries * TRY_ITEM_SIZE;
  if (!holds(dex, offset, CODE_HEADER_SIZE + bytes)) return "a method's code lies outside the file";
  return claim(checker, bytes);
}

static const char *check_members(struct checker *checker, struct hr_dex_class class) {
  struct hr_dex *dex = checker->dex;
  struct hr_dex_members members = hr_dex_members(dex, class.members_offset);
  for (struct hr_dex_member member; hr_dex_next_member(&members, &member);) {
    if (member.id >= (member.is_method ? dex->methods : dex->fields).count ||
        hr_dex_reference(dex, member.id, member.is_method).owner != class.type) {
      return "a class lists a member that is not its own";
    }
    dex->defined_methods += member.is_method;
    const char *fault = member.code_offset ? check_code(checker, member.code_offset) : NULL;
    if (fault || (fault = claim(checker, MEMBER_ID_SIZE))) return fault;
  }
  return members.cursor.failed ? "a class's members run past the end of the file" : NULL;
}

static const char *check_classes(struct checker *checker) {
  const struct hr_dex *dex = checker->dex;
  bool defined[MAX_TYPES] = {false};
  for (uint32_t i = 0; i < dex->classes.count; i++) {
    const uint8_t *item = dex->classes.items + (size_t)i * CLASS_DEF_SIZE;
    const char *fault = check_type_list(checker, hr_dex_u32(item + CLASS_INTERFACES));
    if (fault) return fault;
    struct hr_dex_class class = hr_dex_class(dex, i);
    if (class.type >= dex->types.count ||
        (class.superclass >= dex->types.count && class.superclass != HR_DEX_NO_INDEX)) {
      return "a class or its superclass has no name";
    }
    if (defined[class.type]) return "it defines a class twice";
    defined[class.type] = true;
    if ((fault = check_members(checker, class))) return fault;
  }
  return NULL;
}

char *hr_dex_open(struct hr_dex *dex, const uint8_t *data, size_t size, size_t offset) {
  static const char *(*const steps[])(struct checker *) = {
      find_tables, hash_strings, check_types, hash_protos, check_references, check_classes};
  *dex = (struct hr_dex){0};
  char *problem = locate(dex, data, size, offset);
  struct checker checker = {dex, (int64_t)dex->size * MAX_SHARING};
  for (size_t i = 0; problem == NULL && i < sizeof steps / sizeof *steps; i++) {
    const char *fault = steps[i](&checker);
    if (fault) problem = hr_text_format("it is corrupt: %s", fault);
  }
  return problem;
}

char *hr_dex_verify_checksum(const struct hr_dex *dex) {
  size_t from = dex->header_offset + HEADER_SUMMED_FROM;
  uint32_t actual = libdeflate_adler32(1, dex->data + from, dex->end_offset - from);
  uint32_t stated = hr_dex_u32(dex->data + dex->header_offset + HEADER_CHECKSUM);
  if (actual == stated) return NULL;
  return hr_text_format("it is corrupt: its checksum is %08x, and its header says %08x", actual,
                        stated);
}

void hr_dex_close(struct hr_dex *dex) {
  free(dex->string_hashes);
  free(dex->proto_hashes);
}
