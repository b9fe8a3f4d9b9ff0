#include "cli/run_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/run_report.h"
#include "governor/options.h"
#include "governor/size.h"

static void print_option(const hr_option *option) {
  char flag[64];
  bool negated = option->kind == HR_OPTION_SWITCH && option->initial;
  const char *value = option->kind == HR_OPTION_SIZE    ? " SIZE"
                      : option->kind == HR_OPTION_SHARE ? " PERCENT"
                      : option->kind == HR_OPTION_RULES ? " GLOB=SIZE|keep|elastic"
                      : option->kind == HR_OPTION_PATH  ? " FILE"
                      : option->kind == HR_OPTION_TEXT  ? " TEXT"
                                                        : "";
  snprintf(flag, sizeof flag, "--%s%s%s", negated ? "no-" : "", option->name, value);
  printf("  %s\n      %s%s", flag, negated ? "do not " : "", option->help);
  if (option->kind == HR_OPTION_SIZE && option->initial != 0) {
    printf(" (default %s)", hr_size_text(option->initial).text);
  }
  putchar('\n');
}

static void print_help(void) {
  puts(
      "usage: headroom run [options] -- COMMAND...\n\n"
      "Runs a command and its children. Nothing changes until one of them runs out of address\n"
      "space; then stack that nobody has used is taken back, and the call succeeds.\n");
  for (const hr_option *option = hr_option_table; option->name != NULL; option++) {
    print_option(option);
  }
  puts("\nEach option is also a variable: --min-stack is HEADROOM_MIN_STACK.");
}

static void complain(const char *sentence) { hr_cli_error("%s", sentence); }

static int export_option(const hr_option *option, const char *value) {
  char variable[HR_OPTION_VARIABLE_SIZE], forms[HR_OPTION_FORMS_SIZE];
  if (!hr_option_set(option, value)) {
    hr_option_forms(option, forms);
    return hr_cli_error("--%s is '%s', but takes %s", option->name, value, forms);
  }
  if (option->kind == HR_OPTION_PATH) {
    if (value[0] == '\0') return hr_cli_error("--%s needs a file", option->name);
    value = option->value;
  }
  hr_option_variable(option, variable);
  const char *earlier = option->kind == HR_OPTION_RULES ? getenv(variable) : NULL;
  char *all = NULL;
  if (asprintf(&all, "%s%s%s", earlier ? earlier : "", earlier ? ";" : "", value) < 0) {
    return hr_cli_error("out of memory");
  }
  setenv(variable, all, 1);
  free(all);
  return 0;
}

// Reads the flag at argv[*at], and moves past it and its value.
static int read_flag(char **argv, int *at) {
  const char *flag = argv[(*at)++], *equals = strchr(flag, '=');
  char name[64];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(flag, "="), flag);
  const hr_option *option = name[1] == '-' ? hr_option_find(name + 2) : NULL;
  const hr_option *negated = strncmp(name, "--no-", 5) == 0 ? hr_option_find(name + 5) : NULL;
  if (negated != NULL && negated->kind == HR_OPTION_SWITCH && equals == NULL) {
    return export_option(negated, "0");
  }
  if (option == NULL) return hr_cli_error("run has no option %s; see `headroom run --help`", flag);
  if (equals != NULL) return export_option(option, equals + 1);
  if (option->kind == HR_OPTION_SWITCH) return export_option(option, "1");
  return export_option(option, argv[*at] != NULL ? argv[(*at)++] : "");
}

int hr_run_read_options(int argc, char **argv, int *command) {
  if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
    print_help();
    return 0;
  }
  if (!hr_options_read_environment(complain)) return HR_EXIT_USAGE;
  int at = 1;
  while (at < argc && argv[at][0] == '-' && strcmp(argv[at], "--") != 0) {
    int status = read_flag(argv, &at);
    if (status != 0) return status;
  }
  if (at < argc && strcmp(argv[at], "--") == 0) at++;
  if (at == argc)
    return hr_cli_error("run needs a command, as in `headroom run -- python3 app.py`");
  int status = hr_run_prepare_report();
  if (status == 0) *command = at;
  return status;
}
