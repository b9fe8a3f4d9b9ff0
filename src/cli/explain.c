// headroom explain: why a process died, from its logs and dumps.
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/explain/print.h"
#include "explain/input.h"

static const char help[] =
    "Usage: headroom explain [--json] [--html FILE] [--pid PID] [FILE...]\n"
    "\n"
    "Says why a process died, shows the lines that prove it, and says what to do.\n"
    "\n"
    "It reads logcat, tombstones, xCrash dumps, ANR traces, bugreport zips, maps, smaps, status,\n"
    "limits, hs_err files, jstack dumps, journals, programs' errors and Headroom's reports.\n"
    "Several files give one verdict. With no FILE, or with -, it reads standard input.\n"
    "\n"
    "  --json       print one JSON object\n"
    "  --html FILE  also write a self-contained page\n"
    "  --pid PID    explain only this process; files that name no process are taken to be its\n";

typedef struct {
  bool json;
  const char *html;
  uint32_t pid;
} options;

static bool same_file(const char *input, const char *output) {
  struct stat a, b;
  return (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &a) : stat(input, &a)) == 0 &&
         stat(output, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// `--html *.log` would otherwise write over the first log.
static bool holds_something_else(const char *path) {
  static const char doctype[] = "<!doctype html";
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return false;
  const char *extension = strrchr(path, '.');
  if (extension && strncasecmp(extension, ".htm", 4) == 0) return false;
  char head[sizeof doctype] = "";
  FILE *file = fopen(path, "re");
  bool is_page = file && fgets(head, sizeof head, file) && strcasecmp(head, doctype) == 0;
  if (file) fclose(file);
  return !is_page;
}

static int write_page(const char *path, const hr_explanation *explanation) {
  FILE *page = fopen(path, "we");
  if (page != NULL) {
    hr_explain_print_html(page, explanation);
    bool failed = ferror(page);
    if (fclose(page) == 0 && !failed) return 0;
  }
  return hr_cli_error("cannot write %s: %s", path, strerror(errno));
}

static bool has_pid(const hr_record *record, uint32_t pid) {
  for (size_t i = 0; i < record->processes.count; i++) {
    if (record->processes.items[i]->pid == pid) return true;
  }
  return false;
}

static int explain(hr_record *record, const options *chosen, char **paths, int count) {
  for (int i = 0; i < count; i++) {
    if (chosen->html && (same_file(paths[i], chosen->html) || holds_something_else(chosen->html))) {
      return hr_cli_error("--html would write over %s, which is not a page", chosen->html);
    }
    if (!hr_input_read_path(record, paths[i])) return hr_cli_error("%s", record->error);
  }
  if (chosen->pid != 0 && !has_pid(record, chosen->pid)) {
    return hr_cli_error("the input has no failure or dump of pid %u", chosen->pid);
  }
  hr_record_finish(record, chosen->pid);
  hr_explanation explanation = hr_explain(record, chosen->pid);
  int status = chosen->html ? write_page(chosen->html, &explanation) : 0;
  if (status == 0)
    (chosen->json ? hr_explain_print_json : hr_explain_print_text)(stdout, &explanation);
  hr_explanation_free(&explanation);
  return status;
}

int hr_cli_explain(int argc, char **argv) {
  static const struct option known[] = {
      {"json", no_argument, NULL, 'j'},
      {"html", required_argument, NULL, 'w'},
      {"pid", required_argument, NULL, 'p'},
      {"help", no_argument, NULL, 'h'},
      {0},
  };
  options chosen = {0};
  for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
    char *end;
    long long pid;
    switch (option) {
      case 'j':
        chosen.json = true;
        break;
      case 'w':
        chosen.html = optarg;
        break;
      case 'p':
        pid = strtoll(optarg, &end, 10);
        if (*end != '\0' || pid <= 0 || pid > INT32_MAX)
          return hr_cli_error("'%s' is not a process id", optarg);
        chosen.pid = (uint32_t)pid;
        break;
      case 'h':
        fputs(help, stdout);
        return 0;
      case ':':
        return hr_cli_error("%s needs a value", argv[optind - 1]);
      default:
        return hr_cli_error("explain has no option %s; see `headroom explain --help`",
                            argv[optind - 1]);
    }
  }
  bool piped = optind == argc;
  if (piped && isatty(STDIN_FILENO)) fputs("Paste the crash, then press Ctrl-D.\n", stderr);
  hr_record record = {0};
  int status =
      explain(&record, &chosen, piped ? (char *[]){"-"} : argv + optind, piped ? 1 : argc - optind);
  hr_record_free(&record);
  return status;
}
