// What kind of program a command will turn out to be.
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct {
  char path[PATH_MAX];  // of the executable; for a script, of its interpreter
  const char *platform; // the folder of the library that fits it; empty if it cannot be told
  bool is_static;
  bool is_privileged; // it gains rights as it starts, so the loader ignores LD_PRELOAD
} hr_program;

// Finds the command as execvp would. False if there is none.
bool hr_program_read(const char *command, hr_program *program);
