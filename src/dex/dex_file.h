// One dex file in memory. hr_dex_open checks every table, so the accessors need no checks of their
// own, given an index below its table's count.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HR_DEX_NO_INDEX UINT32_MAX

enum {
  HR_DEX_HEADER_SIZE = 0x70,
  HR_DEX_CONTAINER_HEADER_SIZE = 0x78, // from format 041
};

enum hr_access {
  HR_ACCESS_PRIVATE = 0x2,
  HR_ACCESS_STATIC = 0x8,
  HR_ACCESS_FINAL = 0x10,
  HR_ACCESS_INTERFACE = 0x200,
  HR_ACCESS_ABSTRACT = 0x400,
  HR_ACCESS_CONSTRUCTOR = 0x10000,
};

struct hr_dex_table {
  const uint8_t *items;
  uint32_t count;
};

struct hr_dex {
  const uint8_t *data; // what offsets count from: the file, or the whole container
  size_t size;
  size_t header_offset, end_offset; // its own part of `data`
  struct hr_dex_table strings, types, protos, fields, methods, classes;
  uint64_t *string_hashes, *proto_hashes;
  uint32_t defined_methods;
};

// A field or method, as code names it. `type` is a field's type, or a method's proto.
struct hr_dex_reference {
  uint32_t owner, type, name;
};

struct hr_dex_class {
  uint32_t type, access, superclass; // the last may be HR_DEX_NO_INDEX
  struct hr_dex_table interfaces;
  uint32_t members_offset, values_offset;
};

struct hr_dex_member {
  uint32_t id, access, code_offset; // the last is 0 without code
  bool is_method;
};

// Reads numbers until `end`. Past it, reads give 0 and set `failed`.
struct hr_dex_cursor {
  const uint8_t *at, *end;
  bool failed;
};

struct hr_dex_members {
  struct hr_dex_cursor cursor;
  uint32_t left[4]; // static fields, instance fields, direct methods, virtual methods
  uint32_t list;
  uint64_t last_id;
};

struct hr_dex_code {
  const uint8_t *units;
  uint32_t unit_count;
  uint16_t registers, arguments, tries;
};

static inline uint16_t hr_dex_u16(const uint8_t *at) { return (uint16_t)(at[0] | at[1] << 8); }
static inline uint32_t hr_dex_u32(const uint8_t *at) {
  return hr_dex_u16(at) | (uint32_t)hr_dex_u16(at + 2) << 16;
}

// The functions that return text return NULL on success, or else the cause, for free().

// Checks the first min(size, HR_DEX_CONTAINER_HEADER_SIZE) bytes of a file of `size` bytes, so that
// the rest of a wrong one need not be read.
char *hr_dex_check_header(const uint8_t *header, size_t size);

// Opens the dex file whose header is at `offset` in `data`, which must outlive it. Another follows
// at end_offset if that is below dex->size. Close it whether this fails or not.
char *hr_dex_open(struct hr_dex *dex, const uint8_t *data, size_t size, size_t offset);
char *hr_dex_verify_checksum(const struct hr_dex *dex);
void hr_dex_close(struct hr_dex *dex);

// Strings are in dex's own encoding, modified UTF-8. Types are descriptors, as "Lapp/Main;".
const char *hr_dex_string(const struct hr_dex *dex, uint32_t string);
const char *hr_dex_type(const struct hr_dex *dex, uint32_t type);
uint64_t hr_dex_type_hash(const struct hr_dex *dex, uint32_t type);
struct hr_dex_reference hr_dex_reference(const struct hr_dex *dex, uint32_t id, bool is_method);

// A hash of a member's name and type, without its class: equal in every dex file.
uint64_t hr_dex_signature(const struct hr_dex *dex, uint32_t id, bool is_method);

struct hr_dex_table hr_dex_parameters(const struct hr_dex *dex, uint32_t proto);
static inline uint32_t hr_dex_listed_type(struct hr_dex_table list, uint32_t position) {
  return hr_dex_u16(list.items + (size_t)position * sizeof(uint16_t));
}

struct hr_dex_class hr_dex_class(const struct hr_dex *dex, uint32_t definition);

// Walks a class's fields, then its methods.
struct hr_dex_members hr_dex_members(const struct hr_dex *dex, uint32_t members_offset);
bool hr_dex_next_member(struct hr_dex_members *members, struct hr_dex_member *member);

struct hr_dex_code hr_dex_code(const struct hr_dex *dex, uint32_t code_offset);

// The item `number` of code.tries. Its handlers are at `handlers_offset` in the file.
struct hr_dex_try {
  uint32_t start, unit_count;
  size_t handlers_offset;
};
struct hr_dex_try hr_dex_try(const struct hr_dex *dex, const struct hr_dex_code *code,
                             uint32_t number);

// Whether the file's table of types has this descriptor.
bool hr_dex_names_type(const struct hr_dex *dex, const char *descriptor);

struct hr_dex_cursor hr_dex_cursor(const struct hr_dex *dex, size_t offset);
uint32_t hr_dex_read_uleb(struct hr_dex_cursor *cursor);

// A little-endian number of up to 8 bytes.
uint64_t hr_dex_read_bytes(struct hr_dex_cursor *cursor, unsigned count);
