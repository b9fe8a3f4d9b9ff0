// Where a governed process says how its records are laid out.
//
// An inspector of either word size finds the board and reads the records in place, without the
// governor's lock. So they cost nothing to publish, and any of them may be caught half written.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

// The last character is a version: change it with either list below, or with hr_trend.
#define HR_BOARD_MAGIC "Headroom board 1"
enum { HR_BOARD_MAGIC_SIZE = sizeof HR_BOARD_MAGIC - 1 };
// From outside, it is looked for in the mappings that have this in their names.
#define HR_LIBRARY_NAME "/libheadroom"

typedef enum {
  HR_AT_BOARD,          // itself, to tell it from a copy
  HR_AT_STARTED,        // uint64_t, by hr_sys_now(); 0 until the governor starts
  HR_AT_PRESSURE,       // one byte
  HR_AT_FAMILIES,       // a pointer to an array
  HR_AT_FAMILY_COUNT,   // a word
  HR_AT_FIRST_BLOCK,    // a pointer to a list of blocks of thread records
  HR_AT_EVENTS,         // a ring
  HR_AT_EVENTS_WRITTEN, // uint32_t
  HR_AT_EVENT_NAMES,    // for each kind, HR_EVENT_NAME_SIZE bytes
  HR_AT_WAITS,          // HR_BOARD_WAITS of hr_board_wait
  HR_BOARD_ADDRESSES
} hr_board_address;

// Each list starts with the whole record.
typedef enum {
  HR_OF_FAMILY,
  HR_OF_FAMILY_NAME,
  HR_OF_FAMILY_LABEL,
  HR_OF_FAMILY_SITE,
  HR_OF_FAMILY_START,
  HR_OF_FAMILY_FULL_SPAN,
  HR_OF_FAMILY_MEMBERS,
  HR_OF_FAMILY_UNJOINED,
  HR_OF_FAMILY_CREATED,
  HR_OF_FAMILY_TRIMS,
  HR_OF_FAMILY_TREND,
  HR_OF_FAMILY_JAVA_STACK, // a pointer to lines of text

  HR_OF_BLOCK,
  HR_OF_BLOCK_NEXT,
  HR_OF_BLOCK_RECORDS,
  HR_OF_BLOCK_USED,

  HR_OF_THREAD,
  HR_OF_THREAD_STATE,
  HR_OF_THREAD_TID,
  HR_OF_THREAD_FAMILY,
  HR_OF_THREAD_STACK_LOW,
  HR_OF_THREAD_STACK_HIGH,
  HR_OF_THREAD_PARKED_SP,
  HR_OF_THREAD_FUTEX,

  HR_OF_EVENT,
  HR_OF_EVENT_TIME,
  HR_OF_EVENT_BYTES,
  HR_OF_EVENT_COUNT,
  HR_OF_EVENT_KIND,
  HR_OF_EVENT_FAMILY,
  HR_BOARD_FIELDS
} hr_board_field;

enum { HR_BOARD_EVENTS = 64, HR_BOARD_WAITS = 128, HR_EVENT_NAME_SIZE = 12 };
enum { HR_BOARD_LARGEST_RECORD = 768, HR_BOARD_THREAD_RUNNING = 2, HR_JAVA_STACK_SIZE = 1536 };

typedef struct {
  uint16_t offset, size;
} hr_board_place;

// What a runtime's thread waits on, if it is older than the governor and so has no record.
typedef struct {
  atomic_uintptr_t futex; // 0 in a free slot
  uintptr_t tid, stack_pointer;
} hr_board_wait;

typedef struct {
  char magic[HR_BOARD_MAGIC_SIZE];
  const void *addresses[HR_BOARD_ADDRESSES];
  hr_board_place fields[HR_BOARD_FIELDS];
} hr_board;
