// The one parser of address maps. It allocates nothing, so a failing call may use it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "inspect/word.h"

enum { HR_MAP_READ = 1, HR_MAP_WRITE = 2, HR_MAP_EXECUTE = 4, HR_MAP_SHARED = 8 };

typedef struct {
  hr_address start, end; // end is exclusive, and above start
  unsigned access;       // HR_MAP_* bits
  const char *name;      // points into the line and has no NUL
  size_t name_length;    // 0 for an unnamed mapping
} hr_mapping;

// Whether its name has `part` in it.
bool hr_mapping_is_named(const hr_mapping *mapping, const char *part);

// Parses one line, without its newline, of /proc/PID/maps or of the map in an hs_err file, a
// tombstone or an xCrash dump. False if it is no such line. In xCrash, the name ">" stands for the
// previous line's: that is left to the caller. The library reads the kernel's form alone.
bool hr_maps_parse_line(const char *line, size_t length, hr_mapping *mapping);

// Calls `visit` for each mapping in the file at `path`, until it returns false. Returns 0, or a
// negated errno. It uses about 1 KB of stack, and cuts names that are longer than that.
int hr_maps_each(const char *path, bool (*visit)(const hr_mapping *, void *), void *context);
