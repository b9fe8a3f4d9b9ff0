// A limit on addresses that only the governor and budget_map() feel. TSan dies at a real one.
#pragma once

#include <stddef.h>
#include <sys/types.h>

#define BUDGET ((size_t)128 << 20)

// As mmap and munmap, for anonymous memory.
void *budget_map(void *address, size_t size, int access, int flags, int fd, off_t offset);
int budget_unmap(void *start, size_t size);
