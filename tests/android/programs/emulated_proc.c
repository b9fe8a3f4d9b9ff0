#include "emulated_proc.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "check.h"

// Makes the folders that lead to a file. False if the program is not emulated.
static bool prepare(char path[PATH_MAX], const char *name) {
  const char *root = getenv("EMULATED_ROOT");
  if (!root) return false;
  snprintf(path, PATH_MAX, "%s/proc/%s", root, name);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  return true;
}

static void publish(const char *name, const char *text) {
  char path[PATH_MAX];
  if (!prepare(path, name)) return;
  int file = open(path, O_WRONLY | O_CREAT, 0600);
  CHECK(file >= 0 && write(file, text, strlen(text)) > 0);
  close(file);
}

void publish_pagemap(void) {
  char path[PATH_MAX];
  if (prepare(path, "thread-self/pagemap")) syscall(SYS_symlinkat, "/dev/zero", AT_FDCWD, path);
}

void publish_waiting(void) {
  char name[64], text[64];
  snprintf(name, sizeof name, "self/task/%d/syscall", gettid());
  snprintf(text, sizeof text, "%ld 0 0 0 0 0 0 %p 0\n", (long)SYS_futex, (void *)name);
  publish(name, text);
}
