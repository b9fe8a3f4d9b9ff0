// headroom run: replaces itself with a command that has the library preloaded.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/home.h"
#include "cli/run_options.h"
#include "cli/run_program.h"
#include "os/say.h"

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

#define LIBRARY "libheadroom-preload.so"

// Ours goes first, so that a preloaded allocator's failures pass through it.
static void preload(const char *folder) {
  const char *others = getenv("LD_PRELOAD");
  if (others != NULL && strstr(others, LIBRARY) != NULL) return;
  bool any = others != NULL && others[0] != '\0';
  char *list = NULL;
  if (asprintf(&list, "%s/$PLATFORM/" LIBRARY "%s%s", folder, any ? ":" : "", any ? others : "") >
      0) {
    setenv("LD_PRELOAD", list, 1);
    free(list);
  }
}

// Why no library of ours can be loaded into the program, or NULL.
static const char *obstacle(const hr_program *program, const char *folder) {
  if (program->is_static) return "it is statically linked";
  if (program->is_privileged) return "it is setuid, setgid or has file capabilities";
  char path[PATH_MAX + 64];
  snprintf(path, sizeof path, "%s/%s/" LIBRARY, folder, program->platform);
  if (program->platform[0] != '\0' && access(path, R_OK) != 0) {
    return "this build has no library for its processor and libc";
  }
  return NULL;
}

int hr_cli_run(int argc, char **argv) {
  int first = 0, status = hr_run_read_options(argc, argv, &first);
  if (first == 0) return status;
  char **command = argv + first, folder[PATH_MAX];
  if (!hr_find_home(folder)) return HR_EXIT_USAGE;
  if (strpbrk(folder, " :$") != NULL) {
    return hr_cli_error(
        "LD_PRELOAD cannot hold '%s': move Headroom to a path with no space, "
        "colon or dollar sign",
        folder);
  }
  hr_program program;
  const char *why = hr_program_read(command[0], &program) ? obstacle(&program, folder) : NULL;
  if (why != NULL) hr_cli_error("cannot govern %s, as %s; running it anyway", program.path, why);

  char errors[HR_SAY_IDENTITY_SIZE];
  hr_say_identify(errors);
  setenv(HR_SAY_VARIABLE, errors, 1);
  preload(folder); // in any case, for its children
  execvp(command[0], command);
  int error = errno;
  hr_cli_error("cannot run %s: %s", command[0], strerror(error));
  return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}
