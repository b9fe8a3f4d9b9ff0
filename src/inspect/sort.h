// A sort that takes no memory, which glibc's qsort() does.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Sorts an array of pointers in O(n log n). `before` gets two of the pointers. Not stable.
void hr_sort(void *pointers, size_t count, bool (*before)(const void *, const void *));
