// bin/headroom's stand-ins for the commands that are in headroom-tools.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/home.h"

static int forward(char **argv) {
  char folder[PATH_MAX], tools[PATH_MAX + 32];
  if (!hr_find_home(folder)) return HR_EXIT_USAGE;
  snprintf(tools, sizeof tools, "%s/headroom-tools", folder);
  execv(tools, argv - 1); // with the program's own name, as main() had it
  return hr_cli_error("cannot run %s: %s", tools, strerror(errno));
}

// Weak, so that a command that is linked in takes its stand-in's place.
#define HR_COMMAND(name, arguments, summary)                       \
  __attribute__((weak)) int hr_cli_##name(int argc, char **argv) { \
    return (void)argc, forward(argv);                              \
  }
#include "cli/commands.def"
