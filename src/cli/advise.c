// headroom advise: safe stack sizes, from the profiles of test runs or of a fleet.
#include "cli/advise.h"

#include <errno.h>
#include <getopt.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/utf16.h"
#include "cli/cli.h"

enum { MOST_FAMILIES = 100000, MOST_LINE = 4096, MOST_BYTES = 1 << 30 };

static const char help[] =
    "Usage: headroom advise [--json] PROFILE...\n"
    "\n"
    "Merges profiles and prints, for each family of threads, its peak stack use, a safe size and\n"
    "what that saves; then rules to paste, and the next step of a gradual rollout.\n"
    "\n"
    "`headroom run --profile FILE -- COMMAND` writes a profile. A file may hold several,\n"
    "one after another, and - is standard input.\n"
    "\n"
    "  --json  print one JSON object\n";

static int by_subject(const void *a, const void *b) { return hr_fact_compare(a, b); }

// These return what is wrong, or NULL.
static const char *add_family(hr_fleet *fleet, const hr_fact *fact) {
  if (fact->name[0] == '\0' && fact->library[0] == '\0') {
    fleet->damaged_lines++;
    return NULL;
  }
  hr_fact **known = tfind(fact, &fleet->families, by_subject);
  if (known != NULL) {
    hr_fact_merge(*known, fact);
    return NULL;
  }
  if (++fleet->family_count > MOST_FAMILIES) return "there are over 100,000 families";
  hr_fact *copy = memcpy(hr_zeroed(1, sizeof *copy), fact, sizeof *copy);
  hr_required(tsearch(copy, &fleet->families, by_subject));
  return NULL;
}

static const char *add_fact(hr_fleet *fleet, const hr_fact *fact, bool *backed_off) {
  switch (fact->kind) {
    case HR_FACT_HEADER:
      fleet->profiles++;
      *backed_off = false;
      return fact->version == HR_PROFILE_VERSION
                 ? NULL
                 : "its format is not version 1: it needs a newer Headroom";
    case HR_FACT_FAMILY:
      return add_family(fleet, fact);
    case HR_FACT_HEAP:
      hr_fact_merge(&fleet->heap, fact);
      break;
    case HR_FACT_APP:
      fleet->backed_off += fact->deaths >= HR_PROFILE_MOST_DEATHS && !*backed_off;
      *backed_off |= fact->deaths >= HR_PROFILE_MOST_DEATHS;
      break;
    case HR_FACT_SWITCH:
      fleet->disabled += fact->disabled != 0;
      break;
    case HR_FACT_NONE:
      break;
  }
  return NULL;
}

static const char *read_lines(hr_fleet *fleet, FILE *file) {
  char line[MOST_LINE];
  size_t earlier = fleet->profiles, length = 0, total = 0;
  bool backed_off = false;
  for (int c = 0; c != EOF;) {
    c = getc_unlocked(file);
    if (++total > MOST_BYTES) return "it is over 1 GB";
    if (c == '\0' && fleet->profiles == earlier) return "it holds NUL bytes, and a profile is text";
    if (c != '\n' && c != '\r' && c != EOF) {
      if (length == sizeof line) return "it has a line of over 4,096 bytes, so it is not a profile";
      line[length++] = (char)c;
      continue;
    }
    hr_fact fact;
    fleet->damaged_lines += !hr_fact_parse(line, length, &fact) && fleet->profiles != earlier;
    length = 0;
    const char *problem = add_fact(fleet, &fact, &backed_off);
    if (problem != NULL) return problem;
  }
  if (ferror(file)) return strerror(errno);
  return fleet->profiles == earlier ? "it has no 'headroom-profile' line, so it is not a profile"
                                    : NULL;
}

static bool read_file(hr_fleet *fleet, const char *path) {
  FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
  FILE *text = file ? hr_open_as_utf8(file) : NULL;
  const char *problem = text ? read_lines(fleet, text) : strerror(errno);
  if (text != file) fclose(text);
  if (problem != NULL) hr_cli_error("cannot read %s: %s", path, problem);
  if (file != NULL && file != stdin) fclose(file);
  return problem == NULL;
}

static int advise(hr_fleet *fleet, char **paths, bool json) {
  for (; *paths != NULL; paths++) {
    if (!read_file(fleet, *paths)) return HR_EXIT_USAGE;
  }
  hr_advice advice = hr_advice_plan(fleet);
  (json ? hr_advice_print_json : hr_advice_print_text)(&advice);
  free(advice.rows);
  return 0;
}

int hr_cli_advise(int argc, char **argv) {
  static const struct option known[] = {
      {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
  bool json = false;
  for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1; json = true) {
    if (option == 'h') return fputs(help, stdout) < 0;
    if (option != 'j') {
      return hr_cli_error("advise has no option %s; see `headroom advise --help`",
                          argv[optind - 1]);
    }
  }
  if (optind == argc) {
    return hr_cli_error(
        "advise needs a profile; `headroom run --profile FILE -- COMMAND` writes one");
  }
  hr_fleet fleet = {0};
  int status = advise(&fleet, argv + optind, json);
  tdestroy(fleet.families, free);
  return status;
}
