// Maps and links 32-bit ARM libraries. There are no namespaces, symbol versions or destructors.
#pragma once

#include <limits.h>

#include "hook/got/module.h"

enum { MAX_LIBRARIES = 400, MAX_PATH = 512 };

struct library {
  struct dl_phdr_info image;
  struct hr_module module;
  size_t size;
  uintptr_t entry;
  unsigned users; // 0 if this place is free
  bool constructed;
  char path[MAX_PATH];
};

extern struct library libraries[MAX_LIBRARIES];
extern const char *search_path; // as LD_LIBRARY_PATH

// Loads a library and those that it needs, or finds it loaded. NULL if there is no such file.
struct library *load(const char *name);
// Runs the constructors of a library, after those of the libraries that it needs.
void construct(struct library *library);
// Unmaps a library once its last user has gone. Those that it needs stay.
void release(struct library *library);
// The first definition of a name, in the loader or in a library from `first` on; else 0.
uintptr_t find_symbol(const char *name, const struct library *first);

_Noreturn void die(const char *problem, const char *subject);
