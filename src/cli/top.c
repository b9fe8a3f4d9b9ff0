// `headroom top`: its options, and plain snapshots where there is no terminal.
#include "cli/top.h"

#include <errno.h>
#include <getopt.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

enum { PLAIN_COLUMNS = 80, CARRY_ON = -1 };

static const char help[] =
    "Usage: headroom top [options] PID\n"
    "\n"
    "Shows a process's address space, its families of threads and Headroom's recent rungs, live.\n"
    "It ends when the process does. Where the output is no terminal, it prints plain snapshots.\n"
    "\n"
    "  -d, --delay SECONDS     between snapshots (default 1)\n"
    "  -n, --iterations N      end after N snapshots\n"
    "  -o, --sort COLUMN       family, threads (the default), stack, used or trend\n"
    "  -b, --batch             print plain snapshots on a terminal too\n"
    "  --json                  print a report as one JSON object; with -n, one on each line\n"
    "\n"
    "Keys: q quits; < and > move the sort column; N, P, M and T sort by name, threads, stack and\n"
    "trend; R reverses; the arrows, Page Up, Page Down, Home and End scroll; space refreshes.\n";

typedef struct {
  hr_top top;
  int delay_ms;
  long frames; // 0 for no end
  bool is_plain, as_json;
} command;

static int take_option(command *run, int option, char **argv) {
  static const char *const orders[HR_TOP_ORDERS] = {"family", "threads", "stack", "used", "trend"};
  const double shortest = 0.01, longest = 86400;
  char *end;
  switch (option) {
    case 'd': {
      double seconds = strtod(optarg, &end);
      if (*end || !(seconds >= shortest && seconds <= longest))
        return hr_cli_error("the delay is from 0.01 to 86400 seconds, not '%s'", optarg);
      run->delay_ms = (int)(seconds * 1000);
      return CARRY_ON;
    }
    case 'n':
      run->frames = strtol(optarg, &end, 10);
      if (*end == '\0' && run->frames > 0) return CARRY_ON;
      return hr_cli_error("the number of iterations is 1 or more, not '%s'", optarg);
    case 'o':
      for (run->top.order = 0; run->top.order < HR_TOP_ORDERS; run->top.order++) {
        if (strcasecmp(optarg, orders[run->top.order]) == 0) return CARRY_ON;
      }
      return hr_cli_error("sort by family, threads, stack, used or trend, not by '%s'", optarg);
    case 'j':
    case 'b':
      run->as_json |= option == 'j';
      run->is_plain = true;
      return CARRY_ON;
    case 'h':
      return fputs(help, stdout) < 0;
    default:
      return hr_look_bad_option(argv, option);
  }
}

static void print_frame(command *run) {
  hr_top *top = &run->top;
  if (run->as_json) {
    hr_json_writer json = hr_look_json();
    hr_report_begin(&json, top->look.snapshot, "request");
    if (top->limits) hr_report_limits(&json, top->limits);
    hr_report_threads(&json, top->look.snapshot);
    hr_report_end(&json);
    return;
  }
  hr_top_print_summary(stdout, top, PLAIN_COLUMNS);
  hr_top_print_table(stdout, top);
  hr_top_print_findings(stdout, top);
  putchar('\n');
}

static int run_plain(command *run) {
  for (long frames = run->frames == 0 && run->as_json ? 1 : run->frames;;) {
    print_frame(run);
    if (fflush(stdout) != 0 || --frames == 0) return 0;
    poll(NULL, 0, run->delay_ms);
    int error = hr_top_sample(&run->top);
    if (error) return error;
  }
}

int hr_cli_top(int argc, char **argv) {
  static const struct option options[] = {{"delay", required_argument, NULL, 'd'},
                                          {"iterations", required_argument, NULL, 'n'},
                                          {"sort", required_argument, NULL, 'o'},
                                          {"batch", no_argument, NULL, 'b'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  command run = {.top.order = HR_BY_THREADS, .delay_ms = 1000};
  for (int option; (option = getopt_long(argc, argv, ":d:n:o:bh", options, NULL)) != -1;) {
    int status = take_option(&run, option, argv);
    if (status != CARRY_ON) return status;
  }
  int status = hr_look_parse_pid(argc, argv, optind, &run.top.pid);
  if (status) return status;
  int error = hr_top_sample(&run.top);
  if (error) return hr_look_error(run.top.pid, error);

  const char *terminal = getenv("TERM");
  bool has_screen = !run.is_plain && isatty(STDOUT_FILENO) && isatty(STDIN_FILENO) && terminal &&
                    strcmp(terminal, "dumb") != 0;
  error = has_screen ? hr_top_run_screen(&run.top, run.delay_ms, run.frames) : ENOTTY;
  if (error == ENOTTY) error = run_plain(&run);
  hr_top_end(&run.top);
  if (error == ESRCH) fprintf(stderr, "headroom: process %d has exited\n", run.top.pid);
  return error == 0 || error == ESRCH ? 0 : hr_look_error(run.top.pid, error);
}
