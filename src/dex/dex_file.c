// Reads the tables of a dex file that has been checked.
#include "dex/dex_file.h"

#include <string.h>

#include "dex/index.h"
#include "dex/layout.h"

enum { MAX_ULEB_BITS = 35, FIRST_METHOD_LIST = 2, MEMBER_LISTS = 4 };

struct hr_dex_cursor hr_dex_cursor(const struct hr_dex *dex, size_t offset) {
  const uint8_t *end = dex->data + dex->size;
  return (struct hr_dex_cursor){offset < dex->size ? dex->data + offset : end, end, false};
}

uint32_t hr_dex_read_uleb(struct hr_dex_cursor *cursor) {
  uint32_t value = 0;
  for (unsigned shift = 0; shift < MAX_ULEB_BITS && cursor->at < cursor->end; shift += 7) {
    uint32_t byte = *cursor->at++;
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  cursor->failed = true;
  return 0;
}

uint64_t hr_dex_read_bytes(struct hr_dex_cursor *cursor, unsigned count) {
  if ((size_t)(cursor->end - cursor->at) < count) {
    cursor->failed = true;
    return 0;
  }
  uint64_t value = 0;
  for (unsigned i = 0; i < count; i++) value |= (uint64_t)*cursor->at++ << 8 * i;
  return value;
}

const char *hr_dex_string(const struct hr_dex *dex, uint32_t string) {
  struct hr_dex_cursor cursor =
      hr_dex_cursor(dex, hr_dex_u32(dex->strings.items + (size_t)string * STRING_ID_SIZE));
  hr_dex_read_uleb(&cursor); // its length in UTF-16
  return (const char *)cursor.at;
}

static uint32_t descriptor_of(const struct hr_dex *dex, uint32_t type) {
  return hr_dex_u32(dex->types.items + (size_t)type * TYPE_ID_SIZE);
}

const char *hr_dex_type(const struct hr_dex *dex, uint32_t type) {
  return hr_dex_string(dex, descriptor_of(dex, type));
}

uint64_t hr_dex_type_hash(const struct hr_dex *dex, uint32_t type) {
  return dex->string_hashes[descriptor_of(dex, type)];
}

struct hr_dex_reference hr_dex_reference(const struct hr_dex *dex, uint32_t id, bool is_method) {
  const uint8_t *item =
      (is_method ? dex->methods : dex->fields).items + (size_t)id * MEMBER_ID_SIZE;
  return (struct hr_dex_reference){hr_dex_u16(item), hr_dex_u16(item + 2), hr_dex_u32(item + 4)};
}

uint64_t hr_dex_signature(const struct hr_dex *dex, uint32_t id, bool is_method) {
  struct hr_dex_reference member = hr_dex_reference(dex, id, is_method);
  uint64_t type = is_method ? dex->proto_hashes[member.type] : hr_dex_type_hash(dex, member.type);
  return hr_hash_mix(hr_hash_mix(is_method, dex->string_hashes[member.name]), type);
}

static struct hr_dex_table type_list(const struct hr_dex *dex, uint32_t offset) {
  if (offset == 0) return (struct hr_dex_table){NULL, 0};
  return (struct hr_dex_table){dex->data + offset + 4, hr_dex_u32(dex->data + offset)};
}

struct hr_dex_table hr_dex_parameters(const struct hr_dex *dex, uint32_t proto) {
  const uint8_t *item = dex->protos.items + (size_t)proto * PROTO_ID_SIZE;
  return type_list(dex, hr_dex_u32(item + PROTO_PARAMETERS));
}

struct hr_dex_class hr_dex_class(const struct hr_dex *dex, uint32_t definition) {
  const uint8_t *item = dex->classes.items + (size_t)definition * CLASS_DEF_SIZE;
  return (struct hr_dex_class){
      .type = hr_dex_u32(item),
      .access = hr_dex_u32(item + CLASS_ACCESS),
      .superclass = hr_dex_u32(item + CLASS_SUPERCLASS),
      .interfaces = type_list(dex, hr_dex_u32(item + CLASS_INTERFACES)),
      .members_offset = hr_dex_u32(item + CLASS_MEMBERS),
      .values_offset = hr_dex_u32(item + CLASS_VALUES),
  };
}

struct hr_dex_members hr_dex_members(const struct hr_dex *dex, uint32_t members_offset) {
  struct hr_dex_members members = {.cursor = hr_dex_cursor(dex, members_offset)};
  for (int list = 0; list < MEMBER_LISTS && members_offset != 0; list++) {
    members.left[list] = hr_dex_read_uleb(&members.cursor);
  }
  return members;
}

bool hr_dex_next_member(struct hr_dex_members *members, struct hr_dex_member *member) {
  for (; members->list < MEMBER_LISTS && members->left[members->list] == 0; members->list++) {
    members->last_id = 0;
  }
  if (members->list == MEMBER_LISTS) return false;
  members->left[members->list]--;
  members->last_id += hr_dex_read_uleb(&members->cursor);
  member->id = members->last_id < HR_DEX_NO_INDEX ? (uint32_t)members->last_id : HR_DEX_NO_INDEX;
  member->is_method = members->list >= FIRST_METHOD_LIST;
  member->access = hr_dex_read_uleb(&members->cursor);
  member->code_offset = member->is_method ? hr_dex_read_uleb(&members->cursor) : 0;
  return !members->cursor.failed;
}

struct hr_dex_code hr_dex_code(const struct hr_dex *dex, uint32_t code_offset) {
  const uint8_t *item = dex->data + code_offset;
  return (struct hr_dex_code){
      .units = item + CODE_HEADER_SIZE,
      .unit_count = hr_dex_u32(item + CODE_UNIT_COUNT),
      .registers = hr_dex_u16(item),
      .arguments = hr_dex_u16(item + CODE_ARGUMENTS),
      .tries = hr_dex_u16(item + CODE_TRIES),
  };
}

struct hr_dex_try hr_dex_try(const struct hr_dex *dex, const struct hr_dex_code *code,
                             uint32_t number) {
  size_t padded_units = (size_t)code->unit_count + code->unit_count % 2;
  size_t table = (size_t)(code->units - dex->data) + padded_units * sizeof(uint16_t);
  struct hr_dex_cursor cursor = hr_dex_cursor(dex, table + (size_t)number * TRY_ITEM_SIZE);
  struct hr_dex_try item;
  item.start = (uint32_t)hr_dex_read_bytes(&cursor, 4);
  item.unit_count = (uint32_t)hr_dex_read_bytes(&cursor, 2);
  item.handlers_offset =
      table + (size_t)code->tries * TRY_ITEM_SIZE + (size_t)hr_dex_read_bytes(&cursor, 2);
  return item;
}

bool hr_dex_names_type(const struct hr_dex *dex, const char *descriptor) {
  for (uint32_t low = 0, high = dex->types.count; low < high;) {
    uint32_t middle = (low + high) / 2;
    int order = strcmp(hr_dex_type(dex, middle), descriptor);
    if (order == 0) return true;
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return false;
}
