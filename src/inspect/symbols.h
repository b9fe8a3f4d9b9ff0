// Names addresses in a process by library and function, from the libraries' own files. Unlike
// dladdr() it takes no lock, works from outside, and knows static functions.
#pragma once

#include "inspect/proc.h"

typedef struct {
  hr_word address; // given

  char library[48]; // without its folder; empty for code that is in no file
  char symbol[80];  // empty if the file does not say
  hr_word offset;   // the address in the file's own terms, as addr2line takes it
} hr_code_place;

// Fills in each place, and reorders the array.
void hr_symbols_find(hr_proc *proc, hr_code_place **places, size_t count);
