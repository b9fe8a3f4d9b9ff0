// Dalvik instructions: their lengths, and the constants that they name.
#pragma once

#include "dex/dex_file.h"

// Those that the checker tells apart. A name that ends in FIRST or LAST bounds a range.
enum hr_opcode {
  HR_OP_NOP = 0x00,
  HR_OP_MOVE_OBJECT = 0x07,
  HR_OP_MOVE_OBJECT_FROM16 = 0x08,
  HR_OP_MOVE_OBJECT_16 = 0x09,
  HR_OP_MOVE_RESULT_OBJECT = 0x0c,
  HR_OP_MOVE_EXCEPTION = 0x0d,
  HR_OP_RETURN_FIRST = 0x0e,
  HR_OP_RETURN_LAST = 0x11,
  HR_OP_CONST_4 = 0x12,
  HR_OP_CONST_16 = 0x13,
  HR_OP_CONST = 0x14,
  HR_OP_CONST_HIGH16 = 0x15,
  HR_OP_CONST_STRING = 0x1a,
  HR_OP_CONST_STRING_JUMBO = 0x1b,
  HR_OP_CONST_CLASS = 0x1c,
  HR_OP_CHECK_CAST = 0x1f,
  HR_OP_INSTANCE_OF = 0x20,
  HR_OP_NEW_INSTANCE = 0x22,
  HR_OP_FILLED_NEW_ARRAY_RANGE = 0x25,
  HR_OP_THROW = 0x27,
  HR_OP_GOTO = 0x28,
  HR_OP_GOTO_16 = 0x29,
  HR_OP_GOTO_32 = 0x2a,
  HR_OP_SPARSE_SWITCH = 0x2c,
  HR_OP_IF_FIRST = 0x32,
  HR_OP_IF_LAST = 0x3d,
  HR_OP_ARRAY_FIRST = 0x44,
  HR_OP_ARRAY_LAST = 0x51,
  HR_OP_INSTANCE_FIELD_FIRST = 0x52,
  HR_OP_IGET_OBJECT = 0x54,
  HR_OP_INSTANCE_FIELD_LAST = 0x5f,
  HR_OP_STATIC_FIELD_FIRST = 0x60,
  HR_OP_SGET_OBJECT = 0x62,
  HR_OP_STATIC_FIELD_LAST = 0x6d,
  HR_OP_INVOKE_FIRST = 0x6e,
  HR_OP_INVOKE_LAST = 0x72,
  HR_OP_INVOKE_RANGE_FIRST = 0x74,
  HR_OP_INVOKE_RANGE_LAST = 0x78,
  HR_OP_DIV_INT = 0x93,
  HR_OP_REM_INT = 0x94,
  HR_OP_DIV_LONG = 0x9e,
  HR_OP_REM_LONG = 0x9f,
  HR_OP_DIV_INT_2ADDR = 0xb3,
  HR_OP_REM_INT_2ADDR = 0xb4,
  HR_OP_DIV_LONG_2ADDR = 0xbe,
  HR_OP_REM_LONG_2ADDR = 0xbf,
  HR_OP_DIV_INT_LIT16 = 0xd3,
  HR_OP_REM_INT_LIT16 = 0xd4,
  HR_OP_DIV_INT_LIT8 = 0xdb,
  HR_OP_REM_INT_LIT8 = 0xdc,
  HR_OP_INVOKE_POLYMORPHIC = 0xfa,
  HR_OP_INVOKE_POLYMORPHIC_RANGE = 0xfb,
  HR_OP_CONST_METHOD_TYPE = 0xff,
};

// In the order of their opcodes.
enum hr_invoke {
  HR_INVOKE_VIRTUAL,
  HR_INVOKE_SUPER,
  HR_INVOKE_DIRECT,
  HR_INVOKE_STATIC,
  HR_INVOKE_INTERFACE,
  HR_INVOKE_NONE,
};

enum hr_pool {
  HR_POOL_NONE,
  HR_POOL_STRING,
  HR_POOL_TYPE,
  HR_POOL_FIELD,
  HR_POOL_METHOD,
  HR_POOL_PROTO
};

// An instruction, or a table of data among the instructions. Start from a zeroed one.
struct hr_instruction {
  const uint8_t *at;
  uint32_t position, length; // in 16-bit code units
  uint8_t opcode;
};

// Steps to the next instruction. False at the end, or at one that does not fit: ART would refuse
// that class when it verified it, and not the file.
bool hr_next_instruction(const struct hr_dex_code *code, struct hr_instruction *instruction);

static inline uint16_t hr_instruction_unit(const struct hr_instruction *instruction, size_t unit) {
  return hr_dex_u16(instruction->at + unit * sizeof(uint16_t));
}

static inline bool hr_opcode_in(uint8_t opcode, enum hr_opcode first, enum hr_opcode last) {
  return opcode >= first && opcode <= last;
}

static inline enum hr_invoke hr_invoke_kind(uint8_t opcode) {
  if (hr_opcode_in(opcode, HR_OP_INVOKE_FIRST, HR_OP_INVOKE_LAST)) {
    return (enum hr_invoke)(opcode - HR_OP_INVOKE_FIRST);
  }
  if (hr_opcode_in(opcode, HR_OP_INVOKE_RANGE_FIRST, HR_OP_INVOKE_RANGE_LAST)) {
    return (enum hr_invoke)(opcode - HR_OP_INVOKE_RANGE_FIRST);
  }
  return HR_INVOKE_NONE;
}

// The table that an instruction's operand points into, with the operand in `index`. HR_POOL_NONE
// if it has none, or if the index is out of range.
enum hr_pool hr_instruction_operand(const struct hr_dex *dex,
                                    const struct hr_instruction *instruction, uint32_t *index);

// Whether `pool` has an item `index`.
bool hr_pool_has(const struct hr_dex *dex, enum hr_pool pool, uint64_t index);
