// headroom run: starts a command with the library preloaded.
#include "cli/cli.h"

int hr_cli_run(int argc, char **argv) {
  (void)argc;
  return hr_cli_error("%s: this build has no governor", argv[0]);
}
