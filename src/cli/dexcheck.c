// `headroom dexcheck`: its options, its inputs and its exit status.
#include "cli/dexcheck.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/utf16.h"
#include "cli/cli.h"
#include "dex/load.h"
#include "dex/mapping.h"
#include "dex/wording.h"

enum { EXIT_HAS_ERRORS = 1, CARRY_ON = -1 };

static const char help[] =
    "Usage: headroom dexcheck [options] HOST [PLUGIN...]\n"
    "\n"
    "Finds classes that a host and its plugins or patches both define, and the calls for which\n"
    "ART then aborts with \"Inlined method resolution crossed dex file boundary\".\n"
    "Each file is an APK, AAB, JAR, ZIP or dex file.\n"
    "\n"
    "  --order parent-first    the host's class wins, and plugins do not see each other\n"
    "  --order child-first     the plugin's class wins, for the host's code too, as in a hot fix;\n"
    "                          among plugins, the first listed. Without --order, both are checked\n"
    "  --mapping [FILE=]MAP    R8's mapping.txt for FILE, or else for the host; may be repeated\n"
    "  --baseline REPORT       accept the findings of an earlier --json report\n"
    "  --all                   list every class, not a few for each package\n"
    "  --json                  print one JSON object\n"
    "  --sarif                 print SARIF 2.1.0\n"
    "\n"
    "Exits 1 if there is an error, 2 on bad usage or unreadable input, and else 0.\n";

struct mapping_file {
  const char *argument;
  char *text;
  struct hr_mapping mapping;
};

struct command {
  enum { TEXT, JSON, SARIF } format;
  enum hr_order orders;
  bool lists_all;
  const char *baseline_path;
  HR_LIST(struct mapping_file) mappings;
  HR_LIST(struct hr_artifact) artifacts;
  struct hr_baseline baseline;
};

// These return CARRY_ON, or the exit status.

static int take_option(struct command *command, int option, const char *word) {
  switch (option) {
    case 'o':
      command->orders |= hr_order_named(optarg);
      if (hr_order_named(optarg)) return CARRY_ON;
      return hr_cli_error("--order is parent-first or child-first, not '%s'", optarg);
    case 'm':
      HR_PUSH(command->mappings, (struct mapping_file){.argument = optarg});
      return CARRY_ON;
    case 'b':
      if (command->baseline_path) return hr_cli_error("give --baseline once");
      command->baseline_path = optarg;
      return CARRY_ON;
    case 'a':
      command->lists_all = true;
      return CARRY_ON;
    case 'j':
    case 's':
      if (command->format == (option == 'j' ? SARIF : JSON)) {
        return hr_cli_error("give --json or --sarif, not both");
      }
      command->format = option == 'j' ? JSON : SARIF;
      return CARRY_ON;
    case 'h':
      fputs(help, stdout);
      return 0;
    case ':':
      return hr_cli_error("%s needs a value", word);
    default:
      return hr_cli_error("dexcheck has no option '%s'; see `headroom dexcheck --help`", word);
  }
}

static int parse_arguments(struct command *command, int argc, char **argv) {
  static const struct option options[] = {
      {"order", required_argument, NULL, 'o'},    {"mapping", required_argument, NULL, 'm'},
      {"baseline", required_argument, NULL, 'b'}, {"all", no_argument, NULL, 'a'},
      {"json", no_argument, NULL, 'j'},           {"sarif", no_argument, NULL, 's'},
      {"help", no_argument, NULL, 'h'},           {0}};
  for (int option; (option = getopt_long_only(argc, argv, ":", options, NULL)) != -1;) {
    int status = take_option(command, option, argv[optind - 1]);
    if (status != CARRY_ON) return status;
  }
  if (command->orders == 0) command->orders = HR_BOTH_ORDERS;
  if (optind == argc) return hr_cli_error("dexcheck needs a host; see `headroom dexcheck --help`");
  for (int i = optind; i < argc; i++)
    HR_PUSH(command->artifacts, (struct hr_artifact){.path = argv[i]});
  return CARRY_ON;
}

static int read_stream(const char *path, FILE *stream, char **text) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  ssize_t length = getdelim(text, &(size_t){0}, '\0', stream);
  if (length <= 0)
    return hr_cli_error("%s: %s", path, ferror(stream) ? strerror(errno) : "it is empty");
  if ((*text)[length - 1] == '\0') return hr_cli_error("%s: it is not text", path);
  size_t mark_length = strlen(byte_order_mark);
  if (strncmp(*text, byte_order_mark, mark_length) == 0) memset(*text, ' ', mark_length);
  return CARRY_ON;
}

static int read_text(const char *path, char **text) {
  FILE *file = fopen(path, "re");
  if (file == NULL) return hr_cli_error("%s: %s", path, strerror(errno));
  FILE *stream = hr_open_as_utf8(file);
  int status = read_stream(path, stream, text);
  if (stream != file) fclose(stream);
  fclose(file);
  return status;
}

// The artifact that "FILE=" names, by path or else by file name, with `argument` moved past that.
// The host if there is no such prefix.
static struct hr_artifact *mapped_artifact(const struct command *command, const char **argument) {
  for (int by_file_name = 0; by_file_name < 2; by_file_name++) {
    for (size_t i = 0; i < command->artifacts.count; i++) {
      const char *path = command->artifacts.items[i].path,
                 *name = by_file_name ? basename(path) : path;
      size_t length = strlen(name);
      if (strncmp(*argument, name, length) != 0 || (*argument)[length] != '=') continue;
      *argument += length + 1;
      return &command->artifacts.items[i];
    }
  }
  return &command->artifacts.items[0];
}

static int read_mapping(const struct command *command, struct mapping_file *file) {
  const char *path = file->argument;
  struct hr_artifact *artifact = mapped_artifact(command, &path);
  if (path == file->argument && strchr(path, '=') && access(path, F_OK) != 0) {
    return hr_cli_error("--mapping %s: no file has that name, and no input the name before '='",
                        path);
  }
  if (artifact->mapping) {
    return hr_cli_error("%s has two mappings; give a plugin's as --mapping PLUGIN=MAP",
                        artifact->path);
  }
  int status = read_text(path, &file->text);
  if (status != CARRY_ON) return status;
  size_t line = hr_mapping_parse(&file->mapping, file->text);
  if (line) return hr_cli_error("%s: line %zu is not from an R8 or ProGuard mapping", path, line);
  artifact->mapping = &file->mapping;
  return CARRY_ON;
}

// Prints and frees `problem`, if there is one.
static int refuse(const char *path, char *problem) {
  if (problem == NULL) return CARRY_ON;
  int status = path ? hr_cli_error("%s: %s", path, problem) : hr_cli_error("%s", problem);
  free(problem);
  return status;
}

static int read_inputs(struct command *command) {
  int status = CARRY_ON;
  for (size_t i = 0; status == CARRY_ON && i < command->mappings.count; i++) {
    status = read_mapping(command, &command->mappings.items[i]);
  }
  char *text = NULL;
  if (status == CARRY_ON && command->baseline_path)
    status = read_text(command->baseline_path, &text);
  if (status == CARRY_ON && text) {
    status = refuse(command->baseline_path, hr_baseline_parse(&command->baseline, text));
  }
  free(text);
  if (status != CARRY_ON) return status;
  return refuse(NULL, hr_artifacts_load(command->artifacts.items, command->artifacts.count));
}

static int check(const struct command *command) {
  struct hr_dex_findings findings = {0};
  struct hr_dex_report report = {.artifacts = command->artifacts.items,
                                 .artifact_count = command->artifacts.count,
                                 .orders = command->orders};
  int status = refuse(NULL, hr_dex_check(command->artifacts.items, command->artifacts.count,
                                         command->orders, &findings));
  if (status == CARRY_ON) {
    hr_dex_report_build(&report, &findings, &command->baseline);
    if (command->format == TEXT) hr_dexcheck_print_text(&report, command->lists_all);
    if (command->format == JSON) hr_dexcheck_print_json(&report);
    if (command->format == SARIF) hr_dexcheck_print_sarif(&report);
    status = report.by_level[HR_LEVEL_ERROR] ? EXIT_HAS_ERRORS : 0;
  }
  hr_dex_report_free(&report);
  hr_dex_findings_free(&findings);
  return status;
}

int hr_cli_dexcheck(int argc, char **argv) {
  struct command command = {0};
  int status = parse_arguments(&command, argc, argv);
  if (status == CARRY_ON) status = read_inputs(&command);
  if (status == CARRY_ON) status = check(&command);
  for (size_t i = 0; i < command.artifacts.count; i++)
    hr_artifact_free(&command.artifacts.items[i]);
  for (size_t i = 0; i < command.mappings.count; i++) {
    hr_mapping_free(&command.mappings.items[i].mapping);
    free(command.mappings.items[i].text);
  }
  free(command.artifacts.items);
  free(command.mappings.items);
  hr_baseline_free(&command.baseline);
  return status;
}
