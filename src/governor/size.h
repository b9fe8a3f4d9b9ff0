// Sizes as people write them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HR_MOST_SIZE ((size_t)1 << 30)

// Reads bytes, or a number with K, M or G in either case, as in 512K, 1.5m, 2MB or "2 MiB". False
// for anything else, and above HR_MOST_SIZE.
bool hr_size_parse(const char *text, size_t length, size_t *size);

typedef struct {
  char text[24];
} hr_size_string;

// As in 1040K or 8M: exact in the largest unit that divides it, and rounded down to M from 10M.
hr_size_string hr_size_text(uint64_t size);
