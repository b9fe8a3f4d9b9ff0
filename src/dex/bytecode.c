#include "dex/bytecode.h"

// Code units by opcode.
static const uint8_t lengths[256] = {
    1, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 1, 1, 1, 1, 1, // 0x00
    1, 1, 1, 2, 3, 2, 2, 3, 5, 2, 2, 3, 2, 1, 1, 2, // 0x10
    2, 1, 2, 2, 3, 3, 3, 1, 1, 2, 3, 3, 3, 2, 2, 2, // 0x20
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, // 0x30
    1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, // 0x40
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, // 0x50
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, // 0x60
    3, 3, 3, 1, 3, 3, 3, 3, 3, 1, 1, 1, 1, 1, 1, 1, // 0x70
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, // 0x80
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, // 0x90
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, // 0xa0
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, // 0xb0
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, // 0xc0
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, // 0xd0
    2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, // 0xe0
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 4, 4, 3, 3, 2, 2, // 0xf0
};

// A table of data starts as a nop with one of these in its upper byte.
enum { PACKED_SWITCH_DATA = 1, SPARSE_SWITCH_DATA = 2, ARRAY_DATA = 3 };

static uint64_t nop_length(const uint8_t *at, uint32_t units_left) {
  if (at[1] < PACKED_SWITCH_DATA || at[1] > ARRAY_DATA) return 1;
  if (units_left < (at[1] == ARRAY_DATA ? 4 : 2)) return UINT64_MAX;
  uint64_t size = hr_dex_u16(at + 2);
  if (at[1] == PACKED_SWITCH_DATA) return 4 + size * 2;
  if (at[1] == SPARSE_SWITCH_DATA) return 2 + size * 4;
  return 4 + (size * hr_dex_u32(at + 4) + 1) / 2;
}

bool hr_next_instruction(const struct hr_dex_code *code, struct hr_instruction *instruction) {
  uint32_t position = instruction->position + instruction->length;
  uint32_t left = code->unit_count - position;
  if (left == 0) return false;
  const uint8_t *at = code->units + (size_t)position * sizeof(uint16_t);
  uint64_t length = *at == HR_OP_NOP ? nop_length(at, left) : lengths[*at];
  if (length > left) return false;
  *instruction = (struct hr_instruction){at, position, (uint32_t)length, *at};
  return true;
}

static enum hr_pool pool_of(uint8_t opcode) {
  if (hr_opcode_in(opcode, HR_OP_CONST_STRING, HR_OP_CONST_STRING_JUMBO)) return HR_POOL_STRING;
  if (opcode == HR_OP_CONST_CLASS || hr_opcode_in(opcode, HR_OP_CHECK_CAST, HR_OP_INSTANCE_OF) ||
      hr_opcode_in(opcode, HR_OP_NEW_INSTANCE, HR_OP_FILLED_NEW_ARRAY_RANGE)) {
    return HR_POOL_TYPE;
  }
  if (hr_opcode_in(opcode, HR_OP_INSTANCE_FIELD_FIRST, HR_OP_STATIC_FIELD_LAST)) {
    return HR_POOL_FIELD;
  }
  if (hr_invoke_kind(opcode) != HR_INVOKE_NONE ||
      hr_opcode_in(opcode, HR_OP_INVOKE_POLYMORPHIC, HR_OP_INVOKE_POLYMORPHIC_RANGE)) {
    return HR_POOL_METHOD;
  }
  return opcode == HR_OP_CONST_METHOD_TYPE ? HR_POOL_PROTO : HR_POOL_NONE;
}

bool hr_pool_has(const struct hr_dex *dex, enum hr_pool pool, uint64_t index) {
  switch (pool) {
    case HR_POOL_STRING:
      return index < dex->strings.count;
    case HR_POOL_TYPE:
      return index < dex->types.count;
    case HR_POOL_FIELD:
      return index < dex->fields.count;
    case HR_POOL_METHOD:
      return index < dex->methods.count;
    case HR_POOL_PROTO:
      return index < dex->protos.count;
    default:
      return false;
  }
}

enum hr_pool hr_instruction_operand(const struct hr_dex *dex,
                                    const struct hr_instruction *instruction, uint32_t *index) {
  enum hr_pool pool = pool_of(instruction->opcode);
  if (pool == HR_POOL_NONE) return pool;
  const uint8_t *operand = instruction->at + sizeof(uint16_t);
  bool is_wide = instruction->opcode == HR_OP_CONST_STRING_JUMBO;
  *index = is_wide ? hr_dex_u32(operand) : hr_dex_u16(operand);
  return hr_pool_has(dex, pool, *index) ? pool : HR_POOL_NONE;
}
