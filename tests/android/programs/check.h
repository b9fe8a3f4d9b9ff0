// Assertions for programs that also run on bionic, where there is no cmocka.
#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline _Noreturn void fail(const char *file, int line, const char *condition) {
  fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
  _exit(1);
}

static inline void *open_library(const char *name) {
  void *library = dlopen(name, RTLD_LAZY);
  if (!library) fail(name, 0, dlerror());
  return library;
}

static inline void *symbol(void *library, const char *name) {
  void *address = dlsym(library, name);
  if (!address) fail(name, 0, "it is defined");
  return address;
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
    return 0;
  }
  return argc != 1;
}
