// Test cases in programs that also run on bionic, where there is no cmocka.
#pragma once

#include <dlfcn.h>

#include "headroom.h"
#include "support/crowd.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void *open_library(const char *name) {
  void *library = dlopen(name, RTLD_LAZY);
  if (!library) puts(dlerror());
  CHECK(library);
  return library;
}

static inline void *symbol(void *library, const char *name) {
  void *address = dlsym(library, name);
  CHECK(address);
  return address;
}

static inline headroom_stats stats(void) {
  headroom_stats now;
  headroom_get_stats(&now, sizeof now);
  return now;
}

// What is mapped, by the map itself: under qemu-user, statm describes the emulator.
static inline uint64_t mapped_by_maps(void) {
  static char text[1 << 20];
  int file = open("/proc/self/maps", O_RDONLY);
  size_t length = 0;
  for (ssize_t got; (got = read(file, text + length, sizeof text - 1 - length)) > 0;) length += got;
  close(file);
  text[length] = '\0';
  uint64_t total = 0;
  for (char *line = text; *line; line = strchr(line, '\n') + 1) {
    uint64_t start = strtoull(line, &line, 16);
    total += strtoull(line + 1, &line, 16) - start;
  }
  return total;
}

struct test_case {
  const char *name;
  void (*run)(void);
};
#define CASE(function) \
  { #function, function }

// Runs the case that the first argument names, or lists them all. Each needs a process of its own.
static inline int run_case(const struct test_case *cases, size_t count, int argc, char **argv) {
  for (size_t i = 0; i < count; i++) {
    if (argc == 1) puts(cases[i].name);
    if (argc == 1 || strcmp(argv[1], cases[i].name) != 0) continue;
    cases[i].run();
    puts("passed=1");
    return 0;
  }
  return argc != 1;
}
