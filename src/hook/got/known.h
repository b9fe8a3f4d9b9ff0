// Remembers which libraries have been patched. Callers take turns.
//
// No loader says when a library goes, and one that is loaded again often gets its old address. So a
// record keeps one of the library's patched slots as a witness: a fresh copy has it unpatched.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct hr_witness {
  const uintptr_t *slot; // NULL if the library had none
  int hook;
};

// Whether an image of this name and shape was recorded at this address. If so, gives its witness,
// which is safe to read. Beyond 1,536 images the records are dropped, and begin again.
bool hr_known_find(const struct dl_phdr_info *image, struct hr_witness *witness);
void hr_known_add(const struct dl_phdr_info *image, struct hr_witness witness);
void hr_known_clear(void);
