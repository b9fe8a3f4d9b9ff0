// `headroom threads`: a process's threads by family, and what they wait for.
#include <getopt.h>

#include "cli/cli.h"
#include "cli/threads_look.h"
#include "cli/threads_text.h"

enum { RECENT_EVENTS = 10 };

static const char help[] =
    "Usage: headroom threads [--all] [--json] PID\n"
    "\n"
    "Lists a process's threads by family, with their stacks and what they wait for, and finds\n"
    "deadlocks. Under Headroom it adds who created each family, its growth, trims and leaks.\n"
    "The process is not stopped.\n"
    "\n"
    "  --all     also list every thread\n"
    "  --json    print one JSON object\n";

static void print_text(const hr_snapshot *snapshot, bool lists_all) {
  int width = hr_family_column_width(snapshot);
  hr_print_process(stdout, snapshot);
  putchar('\n');
  hr_print_family_heading(stdout, width);
  puts("  DOING");
  for (size_t i = 0; i < snapshot->family_count; i++) {
    hr_print_family_numbers(stdout, snapshot->families[i], width);
    fputs("  ", stdout);
    hr_print_family_states(stdout, snapshot->families[i]);
    putchar('\n');
    hr_print_origin(stdout, snapshot->families[i]);
  }
  if (lists_all) puts("\nThreads:");
  for (size_t i = 0; lists_all && i < snapshot->thread_count; i++)
    hr_print_thread(stdout, snapshot, snapshot->threads[i]);
  hr_print_locks(stdout, snapshot);
  hr_print_timeline(stdout, snapshot, RECENT_EVENTS);
  hr_print_leaks(stdout, snapshot);
  hr_print_deadlocks(stdout, snapshot);
  hr_print_notes(stdout, snapshot);
}

int hr_cli_threads(int argc, char **argv) {
  static const struct option options[] = {{"all", no_argument, NULL, 'a'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  bool lists_all = false, as_json = false;
  for (int option; (option = getopt_long(argc, argv, ":ah", options, NULL)) != -1;) {
    if (option == 'h') return fputs(help, stdout) < 0;
    if (option != 'a' && option != 'j') return hr_look_bad_option(argv, option);
    *(option == 'a' ? &lists_all : &as_json) = true;
  }
  int pid, status = hr_look_parse_pid(argc, argv, optind, &pid);
  if (status) return status;
  hr_look look = {0};
  int error = hr_look_take(&look, pid);
  if (error) return hr_look_error(pid, error);

  if (as_json) {
    hr_json_writer json = hr_look_json();
    hr_report_begin(&json, look.snapshot, "request");
    hr_report_threads(&json, look.snapshot);
    hr_report_end(&json);
  } else {
    print_text(look.snapshot, lists_all);
  }
  hr_look_end(&look);
  return 0;
}
