#include "dex/fingerprint.h"

#include "dex/bytecode.h"
#include "dex/index.h"

// Kinds of encoded_value. A field's initial value is never an array or an annotation.
enum {
  VALUE_METHOD_TYPE = 0x15,
  VALUE_STRING = 0x17,
  VALUE_TYPE = 0x18,
  VALUE_NULL = 0x1e,
  VALUE_BOOLEAN = 0x1f,
};
enum { MAX_CATCHES = 256 };

static uint64_t constant_hash(const struct hr_dex *dex, enum hr_pool pool, uint64_t operand) {
  if (!hr_pool_has(dex, pool, operand)) return operand;
  uint32_t index = (uint32_t)operand;
  if (pool == HR_POOL_STRING) return dex->string_hashes[index];
  if (pool == HR_POOL_TYPE) return hr_dex_type_hash(dex, index);
  if (pool == HR_POOL_PROTO) return dex->proto_hashes[index];
  bool is_method = pool == HR_POOL_METHOD;
  uint64_t owner = hr_dex_type_hash(dex, hr_dex_reference(dex, index, is_method).owner);
  return hr_hash_mix(owner, hr_dex_signature(dex, index, is_method));
}

static uint64_t instruction_hash(const struct hr_dex *dex, const struct hr_instruction *it) {
  uint32_t index;
  enum hr_pool pool = hr_instruction_operand(dex, it, &index);
  if (pool == HR_POOL_NONE) return hr_hash_bytes(it->at, it->length * sizeof(uint16_t));
  uint64_t constant = constant_hash(dex, pool, index);
  // A larger file may need the jumbo form for the same string.
  if (pool == HR_POOL_STRING) return hr_hash_mix(constant, it->at[1]);
  uint64_t registers = hr_instruction_unit(it, 0);
  if (it->length > 2) registers |= (uint64_t)hr_instruction_unit(it, 2) << 16;
  if (it->length > 3) {
    constant = hr_hash_mix(constant, constant_hash(dex, HR_POOL_PROTO, hr_instruction_unit(it, 3)));
  }
  return hr_hash_mix(constant, registers);
}

static uint64_t handler_hash(const struct hr_dex *dex, size_t offset) {
  struct hr_dex_cursor cursor = hr_dex_cursor(dex, offset);
  const uint8_t *start = cursor.at;
  // The count is signed: zero or less means that a catch-all follows.
  int64_t count = hr_dex_read_uleb(&cursor);
  if (!cursor.failed && (cursor.at[-1] & 0x40)) count -= (int64_t)1 << 7 * (cursor.at - start);
  uint64_t hash = 0;
  for (int64_t i = 0; i < (count < 0 ? -count : count) && i < MAX_CATCHES; i++) {
    hash = hr_hash_mix(hash, constant_hash(dex, HR_POOL_TYPE, hr_dex_read_uleb(&cursor)));
    hash = hr_hash_mix(hash, hr_dex_read_uleb(&cursor));
  }
  return count > 0 ? hash : hr_hash_mix(hash, hr_dex_read_uleb(&cursor));
}

uint64_t hr_code_fingerprint(const struct hr_dex *dex, uint32_t code_offset) {
  if (code_offset == 0) return 0;
  struct hr_dex_code code = hr_dex_code(dex, code_offset);
  uint64_t hash = hr_hash_mix(0, code.registers);
  for (struct hr_instruction it = {0}; hr_next_instruction(&code, &it);) {
    hash = hr_hash_mix(hash, instruction_hash(dex, &it));
  }
  for (uint32_t i = 0; i < code.tries; i++) {
    struct hr_dex_try item = hr_dex_try(dex, &code, i);
    hash = hr_hash_mix(hash, (uint64_t)item.start << 32 | item.unit_count);
    hash = hr_hash_mix(hash, handler_hash(dex, item.handlers_offset));
  }
  return hash;
}

// 0 for zero, null and false, which a file may write or leave out.
static uint64_t value_hash(const struct hr_dex *dex, struct hr_dex_cursor *cursor) {
  unsigned tag = (unsigned)hr_dex_read_bytes(cursor, 1), kind = tag & 0x1f, argument = tag >> 5;
  if (kind == VALUE_NULL || kind == VALUE_BOOLEAN) return argument;
  uint64_t bits = hr_dex_read_bytes(cursor, argument + 1);
  if (kind == VALUE_STRING) return constant_hash(dex, HR_POOL_STRING, bits);
  if (kind == VALUE_TYPE) return constant_hash(dex, HR_POOL_TYPE, bits);
  if (kind == VALUE_METHOD_TYPE) return constant_hash(dex, HR_POOL_PROTO, bits);
  return bits ? hr_hash_mix(hr_hash_mix(0, tag), bits) : 0;
}

static uint64_t values_hash(const struct hr_dex *dex, struct hr_dex_class class) {
  if (class.values_offset == 0) return 0;
  struct hr_dex_cursor cursor = hr_dex_cursor(dex, class.values_offset);
  struct hr_dex_members members = hr_dex_members(dex, class.members_offset);
  struct hr_dex_member field;
  uint64_t hash = 0;
  for (uint32_t left = hr_dex_read_uleb(&cursor);
       left > 0 && hr_dex_next_member(&members, &field) && !field.is_method; left--) {
    uint64_t value = value_hash(dex, &cursor);
    if (value != 0) hash += hr_hash_mix(hr_dex_signature(dex, field.id, false), value);
  }
  return hash;
}

uint64_t hr_declaration_fingerprint(const struct hr_dex *dex, struct hr_dex_class class) {
  uint64_t hash = hr_hash_mix(values_hash(dex, class), class.access);
  hash = hr_hash_mix(hash, constant_hash(dex, HR_POOL_TYPE, class.superclass));
  for (uint32_t i = 0; i < class.interfaces.count; i++) {
    hash = hr_hash_mix(hash, hr_dex_type_hash(dex, hr_dex_listed_type(class.interfaces, i)));
  }
  return hash;
}
