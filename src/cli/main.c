// Picks the command.
#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/terminal.h"

static const struct {
  const char *name, *arguments, *summary;
  int (*run)(int argc, char **argv);
} commands[] = {
#define HR_COMMAND(name, arguments, summary) {#name, arguments, summary, hr_cli_##name},
#include "cli/commands.def"
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

int hr_cli_error(const char *format, ...) {
  char message[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fputs("headroom: ", stderr);
  hr_terminal_put(stderr, message);
  fputc('\n', stderr);
  return HR_EXIT_USAGE;
}

static void print_usage(FILE *stream) {
  fputs("Headroom keeps programs alive when they run out of threads or address space.\n\n", stream);
  for (size_t i = 0; i < COMMAND_COUNT; i++) {
    int width = fprintf(stream, "  headroom %s %s", commands[i].name, commands[i].arguments);
    fprintf(stream, "%*s%s\n", width < 42 ? 42 - width : 1, "", commands[i].summary);
  }
  fputs("\n`headroom COMMAND --help` lists a command's options.\n", stream);
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return HR_EXIT_USAGE;
  }
  for (size_t i = 0; i < COMMAND_COUNT; i++) {
    if (strcmp(argv[1], commands[i].name) == 0) return commands[i].run(argc - 1, argv + 1);
  }
  if (strcmp(argv[1], "--version") == 0) {
    puts("headroom " HEADROOM_VERSION);
  } else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
             strcmp(argv[1], "help") == 0) {
    print_usage(stdout);
  } else {
    return hr_cli_error("no command is called '%s'; see `headroom --help`", argv[1]);
  }
  return 0;
}

int main(int argc, char **argv) {
  setlocale(LC_CTYPE, "C.UTF-8");
  int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    return hr_cli_error("cannot write the output: %s", strerror(errno));
  }
  return status;
}
