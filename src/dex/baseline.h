// Findings that a team has accepted: an earlier JSON report, whole or cut down.
#pragma once

#include <jansson.h>

#include "dex/check.h"

// Starts zeroed, which accepts nothing.
struct hr_baseline {
  json_t *document;
  struct hr_index positions; // in its findings[], by what is fixed of their class and file
};

// Returns NULL, or for free() what is wrong with `text`.
char *hr_baseline_parse(struct hr_baseline *baseline, const char *text);
void hr_baseline_free(struct hr_baseline *baseline);

// Whether some entry agrees with the finding in `class`, and in each of `level`, `kind`, `orders`,
// `file` and `winner_file` that it has. Files are compared without their folders.
bool hr_baseline_accepts(const struct hr_baseline *baseline, const struct hr_dex_finding *finding,
                         const char *class_name);
