// Pressure: from the first rescue that cost the program something, until its demand has fallen to
// what would fit without Headroom.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/pages.h"

// What was true when a call failed, before anything was taken.
typedef struct {
  hr_space space;
  uint64_t reclaimed;
  size_t bytes;
  bool short_in_total; // as opposed to short of one range
} hr_shortage;

// Does nothing if there is pressure already.
void hr_pressure_begin(const hr_shortage *shortage);

// Under pressure, trims to keep the cushion free and the reserve held. Returns whether the reserve
// is whole; in calm it is.
bool hr_pressure_keep_margins(void);

// Ends pressure now, whatever room there is.
void hr_pressure_end(void);

// Addresses were given back: ends pressure if it can, and regrows what it can. `freed_end` is the
// end of the range that went, or 0.
void hr_pressure_relax(uintptr_t freed_end);

// The same after munmap and after free, while hr_governor.follow_frees is set. They need no lock,
// and never wait long.
void hr_pressure_note_unmap(uintptr_t start, size_t bytes);
void hr_pressure_note_free(uintptr_t start, size_t bytes);
