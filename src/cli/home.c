#include "cli/home.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

bool hr_find_home(char folder[PATH_MAX]) {
  char self[PATH_MAX], path[PATH_MAX + 32];
  if (realpath("/proc/self/exe", self) != NULL) {
    *strrchr(self, '/') = '\0';
    snprintf(path, sizeof path, "%s/../lib/headroom", self);
    if (realpath(path, folder) != NULL) return true;
  }
  hr_cli_error("cannot find ../lib/headroom from this program; install it with `make install`");
  return false;
}
