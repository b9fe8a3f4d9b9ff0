#include "dex/inlining.h"

#include <string.h>
#include <sys/param.h>

#include "dex/bytecode.h"

enum {
  MAX_CODE_UNITS = 32,  // kDefaultInlineMaxCodeUnits
  REGISTER_BUDGET = 32, // kMaximumNumberOfCumulatedDexRegisters
  MAX_DEPTH = 8,        // calls nested deeper than this count as not inlined
  NO_REGISTER = -1,
};

static struct hr_dex_code code_of(const struct hr_member *method) {
  return hr_dex_code(hr_class_dex(method->owner), method->item.code_offset);
}

bool hr_is_inlinable(const struct hr_member *method) {
  if (method->item.code_offset == 0) return false;
  struct hr_dex_code code = code_of(method);
  if (code.unit_count > MAX_CODE_UNITS) return false;
  for (struct hr_instruction it = {0}; hr_next_instruction(&code, &it);) {
    if (hr_opcode_in(it.opcode, HR_OP_RETURN_FIRST, HR_OP_RETURN_LAST)) return true;
  }
  return false; // a method that never returns is left alone
}

enum hr_since hr_inlined_since(const struct hr_member *method, const struct hr_part *from) {
  if (!hr_is_inlinable(method)) return HR_NEVER;
  if (code_of(method).tries > 0) return HR_SINCE_14;
  return method->owner->part == from ? HR_SINCE_8 : HR_SINCE_13;
}

bool hr_loads_constant(const struct hr_member *method) {
  struct hr_dex_code code = code_of(method);
  for (struct hr_instruction it = {0}; hr_next_instruction(&code, &it);) {
    uint32_t index;
    enum hr_pool pool = hr_instruction_operand(hr_class_dex(method->owner), &it, &index);
    if (pool == HR_POOL_STRING || pool == HR_POOL_TYPE ||
        hr_invoke_kind(it.opcode) == HR_INVOKE_STATIC ||
        hr_opcode_in(it.opcode, HR_OP_STATIC_FIELD_FIRST, HR_OP_STATIC_FIELD_LAST)) {
      return true;
    }
  }
  return false;
}

bool hr_is_compiled(struct hr_dex_member method) {
  const uint32_t initialiser = HR_ACCESS_STATIC | HR_ACCESS_CONSTRUCTOR;
  return method.code_offset != 0 && (method.access & initialiser) != initialiser;
}

bool hr_takes_frames(struct hr_dex_code code) { return code.registers < REGISTER_BUDGET; }

// A loop has a point at which the thread can be suspended and its stack read.
static bool jumps_back(const struct hr_instruction *it) {
  if (it->opcode == HR_OP_GOTO) return (int8_t)it->at[1] < 0;
  if (it->opcode == HR_OP_GOTO_32) return (int16_t)hr_instruction_unit(it, 2) < 0;
  if (it->opcode == HR_OP_GOTO_16 || hr_opcode_in(it->opcode, HR_OP_IF_FIRST, HR_OP_IF_LAST)) {
    return (int16_t)hr_instruction_unit(it, 1) < 0;
  }
  return false;
}

static bool leaves_block(uint8_t opcode) {
  return hr_opcode_in(opcode, HR_OP_RETURN_FIRST, HR_OP_RETURN_LAST) ||
         hr_opcode_in(opcode, HR_OP_GOTO, HR_OP_SPARSE_SWITCH) ||
         hr_opcode_in(opcode, HR_OP_IF_FIRST, HR_OP_IF_LAST);
}

// Fields and calls aside, whether an instruction can throw or enter the runtime.
static bool enters_runtime(const struct hr_instruction *it) {
  switch (it->opcode) {
    case HR_OP_DIV_INT:
    case HR_OP_REM_INT:
    case HR_OP_DIV_LONG:
    case HR_OP_REM_LONG:
    case HR_OP_DIV_INT_2ADDR:
    case HR_OP_REM_INT_2ADDR:
    case HR_OP_DIV_LONG_2ADDR:
    case HR_OP_REM_LONG_2ADDR:
      return true;
    case HR_OP_DIV_INT_LIT16:
    case HR_OP_REM_INT_LIT16:
      return hr_instruction_unit(it, 1) == 0;
    case HR_OP_DIV_INT_LIT8:
    case HR_OP_REM_INT_LIT8:
      return it->at[3] == 0;
    default:
      return hr_opcode_in(it->opcode, HR_OP_CONST_STRING, HR_OP_THROW) ||
             hr_opcode_in(it->opcode, HR_OP_ARRAY_FIRST, HR_OP_ARRAY_LAST) ||
             it->opcode >= HR_OP_INVOKE_POLYMORPHIC || jumps_back(it);
  }
}

// The register that an instruction may fill with a reference or null, among those that need no
// frame.
static int reference_written(const struct hr_instruction *it) {
  switch (it->opcode) {
    case HR_OP_MOVE_OBJECT:
    case HR_OP_CONST_4:
    case HR_OP_IGET_OBJECT:
      return it->at[1] & 0xf;
    case HR_OP_MOVE_OBJECT_FROM16:
    case HR_OP_MOVE_RESULT_OBJECT:
    case HR_OP_MOVE_EXCEPTION:
    case HR_OP_CONST_16:
    case HR_OP_CONST:
    case HR_OP_CONST_HIGH16:
    case HR_OP_SGET_OBJECT:
      return it->at[1];
    case HR_OP_MOVE_OBJECT_16:
      return hr_instruction_unit(it, 1);
    default:
      return NO_REGISTER;
  }
}

static enum hr_frame_use frame_use(struct hr_member *method, int depth);

// The member that an instruction of `method` names, if the named class itself declares it.
static struct hr_member *declared(const struct hr_member *method, uint32_t id, bool is_method) {
  const struct hr_dex *dex = hr_class_dex(method->owner);
  uint64_t name_hash = hr_dex_type_hash(dex, hr_dex_reference(dex, id, is_method).owner);
  struct hr_class *class = hr_artifact_find(method->owner->artifact, name_hash);
  return class ? hr_class_member(class, hr_dex_signature(dex, id, is_method)) : NULL;
}

static bool is_object_constructor(const struct hr_dex *dex, uint32_t id) {
  struct hr_dex_reference method = hr_dex_reference(dex, id, true);
  return strcmp(hr_dex_type(dex, method.owner), "Ljava/lang/Object;") == 0 &&
         strcmp(hr_dex_string(dex, method.name), "<init>") == 0;
}

// A call needs no frame if it is sure to be inlined in turn, as something that needs none.
static enum hr_frame_use call_use(const struct hr_member *method, const struct hr_instruction *it,
                                  uint32_t id, int self, int depth) {
  enum hr_invoke kind = hr_invoke_kind(it->opcode);
  struct hr_member *callee = declared(method, id, true);
  if (kind == HR_INVOKE_STATIC) {
    bool is_initialised = (method->item.access & HR_ACCESS_STATIC) != 0;
    if (!is_initialised || callee == NULL || callee->owner != method->owner) return HR_FRAME_USED;
  } else {
    int receiver = hr_instruction_unit(it, 2);
    if (it->opcode < HR_OP_INVOKE_RANGE_FIRST) receiver &= 0xf;
    if (kind != HR_INVOKE_DIRECT || receiver != self) return HR_FRAME_USED;
    if (is_object_constructor(hr_class_dex(method->owner), id)) return HR_FRAME_UNUSED;
  }
  if (callee == NULL || depth == MAX_DEPTH) return HR_FRAME_USED;
  if (hr_inlined_since(callee, method->owner->part) != HR_SINCE_8) return HR_FRAME_USED;
  enum hr_frame_use use = frame_use(callee, depth + 1);
  return use == HR_FRAME_ONLY_THROWS ? HR_FRAME_USED : use;
}

// `self` is the register that still holds `this`, which is never null.
static enum hr_frame_use instruction_use(const struct hr_member *method,
                                         const struct hr_instruction *it, int self, int depth) {
  if (enters_runtime(it)) return HR_FRAME_USED;
  uint32_t id;
  enum hr_pool pool = hr_instruction_operand(hr_class_dex(method->owner), it, &id);
  if (pool == HR_POOL_METHOD) return call_use(method, it, id, self, depth);
  if (pool != HR_POOL_FIELD) return HR_FRAME_UNUSED;
  if (it->opcode <= HR_OP_INSTANCE_FIELD_LAST) {
    return it->at[1] >> 4 == self ? HR_FRAME_UNUSED : HR_FRAME_USED;
  }
  const struct hr_member *field = declared(method, id, false);
  bool is_own = field && field->owner == method->owner && (method->item.access & HR_ACCESS_STATIC);
  return is_own ? HR_FRAME_LOADS_OWN_CLASS : HR_FRAME_USED;
}

static enum hr_frame_use frame_use(struct hr_member *method, int depth) {
  if (method->frame_use) return method->frame_use;
  method->frame_use = HR_FRAME_USED; // the answer for a call back into it
  struct hr_dex_code code = code_of(method);
  int self = method->item.access & HR_ACCESS_STATIC ? NO_REGISTER : code.registers - code.arguments;
  enum hr_frame_use most = HR_FRAME_UNUSED, in_block = HR_FRAME_UNUSED;
  bool throws = false;
  for (struct hr_instruction it = {0}; most != HR_FRAME_USED && hr_next_instruction(&code, &it);) {
    enum hr_frame_use use = instruction_use(method, &it, self, depth);
    in_block = it.opcode == HR_OP_THROW ? HR_FRAME_UNUSED : MAX(in_block, use);
    throws |= it.opcode == HR_OP_THROW;
    if (leaves_block(it.opcode)) most = MAX(most, in_block);
    if (reference_written(&it) == self) self = NO_REGISTER;
  }
  if (throws) most = most == HR_FRAME_UNUSED ? HR_FRAME_ONLY_THROWS : HR_FRAME_USED;
  method->frame_use = (uint8_t)most;
  return most;
}

enum hr_frame_use hr_frame_use(struct hr_member *method) { return frame_use(method, 0); }
