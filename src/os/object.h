// The program and its loaded libraries.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HR_OBJECT_NAME_SIZE = 48 };

typedef struct {
  char name[HR_OBJECT_NAME_SIZE]; // the file's name, without its folder
  const char *path;
  uintptr_t start, end;
  uintptr_t bias; // added to the addresses in its headers
  const void *headers;
  size_t header_count;
} hr_object;

// Finds the object that holds `address`. On glibc 2.35 and later it takes no lock, so a library's
// constructor may be waiting for the caller.
bool hr_object_at(uintptr_t address, hr_object *object);
bool hr_object_program(hr_object *object);
bool hr_object_holds_both(uintptr_t a, uintptr_t b);

// Whether a symbol that it defines or uses, or a library that it needs, has `text` in its name.
bool hr_object_mentions(const hr_object *object, const char *text);
bool hr_object_has_note(const hr_object *object, const char *owner);

// Whether an object loaded since the last call has made libc's stacks executable. It takes the
// loader's lock.
bool hr_objects_need_executable_stacks(void);
