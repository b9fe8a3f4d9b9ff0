// Touches memory that belongs to other libraries, without faulting.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether the aligned 32-bit word that holds this address can be read now.
bool hr_got_readable(uintptr_t address);

// A run of stores into one library's data, which may be read-only once relocated (RELRO). Starts
// zeroed, and holds at most one page open at a time.
struct hr_got_writer {
  uintptr_t page;
  bool opened; // the page was read-only
};

// Replaces `expected` in the slot, atomically. False if the slot held something else, or the page
// cannot be made writable. The page must not hold code.
bool hr_got_write(struct hr_got_writer *writer, uintptr_t *slot, uintptr_t expected,
                  uintptr_t value);

// Leaves every page that was written as it was found.
void hr_got_writer_close(struct hr_got_writer *writer);
