// Where things lie in a dex file. For dex_file.c and dex_open.c alone.
#pragma once

enum {
  HEADER_VERSION = 4,
  HEADER_CHECKSUM = 8,
  HEADER_SUMMED_FROM = 12,
  HEADER_FILE_SIZE = 32,
  HEADER_OWN_SIZE = 36,
  HEADER_ENDIAN_TAG = 40,
  HEADER_TABLES = 56, // a count and an offset for each of the six
  HEADER_CONTAINER_SIZE = 112,
  HEADER_OWN_OFFSET = 116,
};

enum { STRING_ID_SIZE = 4, TYPE_ID_SIZE = 4, MEMBER_ID_SIZE = 8 };
enum { PROTO_RETURN_TYPE = 4, PROTO_PARAMETERS = 8, PROTO_ID_SIZE = 12 };

enum {
  CLASS_ACCESS = 4,
  CLASS_SUPERCLASS = 8,
  CLASS_INTERFACES = 12,
  CLASS_MEMBERS = 24,
  CLASS_VALUES = 28,
  CLASS_DEF_SIZE = 32,
};

enum { CODE_ARGUMENTS = 2, CODE_TRIES = 6, CODE_UNIT_COUNT = 12, CODE_HEADER_SIZE = 16 };
enum { TRY_ITEM_SIZE = 8 };
