// Pressure: from the first rescue that cost the program something, until its demand has fallen to
// what would fit without Headroom.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "governor/stack.h"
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

// Addresses were given back: ends pressure if it can, and regrows what it can. `freed` is the stack
// that went, or NULL.
void hr_pressure_relax(const hr_stack *freed);

// The same after `bytes` were freed by a memory call. It needs no lock, and never waits long.
void hr_pressure_note_free(size_t bytes);
