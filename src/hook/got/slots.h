// Finds the words through which one library reaches the functions of others.
#pragma once

#include "hook/got/module.h"

enum hr_slot_kind {
  HR_SLOT_JUMP,    // behind a PLT entry; glibc may not have bound it yet
  HR_SLOT_ADDRESS, // GLOB_DAT: the function's address, for code that takes it or skips the PLT
  HR_SLOT_POINTER, // a variable that starts as the function's address; the program may change it
};

// Returns a number for a name that is wanted, else -1. Called for every import, so it must be
// quick.
typedef int hr_slot_matcher(const char *name, void *context);
typedef void hr_slot_visitor(int match, uintptr_t *slot, enum hr_slot_kind kind, void *context);

// Visits each slot for a wanted function that the module imports; with `own`, for those that it
// defines too. A slot that shares a page with code is left out.
void hr_slots_visit(const struct hr_module *module, bool own, hr_slot_matcher *match,
                    hr_slot_visitor *visit, void *context);
