// `headroom doctor`: every limit on threads, and the one that comes first.
#include "cli/doctor.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/terminal.h"
#include "cli/threads_look.h"
#include "cli/threads_text.h"

static const char help[] =
    "Usage: headroom doctor [--json] [PID]\n"
    "\n"
    "Lists every limit that can refuse a thread, with its use and how many more threads it allows\n"
    "if they are like the present ones. It names the limit that binds, and what to change.\n"
    "Without a PID, it judges a program started from this shell.\n"
    "\n"
    "  --json    print one JSON object\n";

static hr_number_text amount(const hr_limit *limit, uint64_t value, hr_number_text unknown) {
  if (value == HR_UNKNOWN) return unknown;
  if (limit->id == HR_LIMIT_COMMIT) return hr_text_size(value * 1024);
  bool is_bytes = strcmp(hr_limit_describe(limit->id)->unit, "bytes") == 0;
  return is_bytes ? hr_text_size(value) : hr_text_count(value);
}

static void print_remark(const hr_snapshot *snapshot, const hr_limit *limit) {
  if (limit->folder) {
    fputs("  ", stdout);
    hr_terminal_put(stdout, limit->folder);
  } else if (limit->waived) {
    fputs(limit->id == HR_LIMIT_COMMIT ? "  enforced only with vm.overcommit_memory=2"
                                       : "  not enforced on root",
          stdout);
  } else if (limit->id == HR_LIMIT_STACK) {
    fputs("  glibc's default stack size", stdout);
  } else if (limit->id == HR_LIMIT_NPROC) {
    fputs("  counts all of the user's threads", stdout);
  } else if (limit->id == HR_LIMIT_ADDRESSES && snapshot->has_space) {
    printf("  largest free range %s", hr_text_size(snapshot->space.largest_free[0].size).text);
  }
}

static void print_table(const hr_snapshot *snapshot, const hr_limits *limits) {
  const hr_number_text dash = {"-"}, none = {"none"};
  printf("\n  %-14s %10s %10s %13s\n", "LIMIT", "USED", "OF", "THREADS LEFT");
  for (size_t i = 0; i < limits->count; i++) {
    const hr_limit *limit = &limits->all[i];
    bool has_room = limit->threads_left != HR_UNKNOWN;
    bool may_be_unset = limit->id != HR_LIMIT_ADDRESSES;
    printf("%c %-14s %10s %10s %13s", has_room && i == limits->binding ? '>' : ' ',
           hr_limit_describe(limit->id)->name, amount(limit, limit->used, dash).text,
           amount(limit, limit->limit, may_be_unset ? none : dash).text,
           (has_room ? hr_text_count(limit->threads_left) : dash).text);
    print_remark(snapshot, limit);
    putchar('\n');
  }
}

static void print_cost(const hr_thread_cost *cost) {
  fputs("Each new thread", stdout);
  if (cost->like) {
    fputs(", if it is like those of \"", stdout);
    hr_terminal_put(stdout, cost->like->name);
    fputs("\",", stdout);
  }
  printf(" takes a stack of %s", hr_text_size(cost->stack).text);
  if (cost->other_bytes) printf(", %s besides", hr_text_size(cost->other_bytes).text);
  if (cost->descriptors)
    printf(", %u descriptor%s", cost->descriptors, cost->descriptors > 1 ? "s" : "");
  printf(" and %u mappings.\n", cost->mappings);
  if (cost->new_arenas)
    printf("Up to %u of them will also reserve a 64 MB malloc arena.\n", cost->new_arenas);
}

static void print_text(const hr_snapshot *snapshot, const hr_limits *limits,
                       const hr_diagnosis *diagnosis) {
  const hr_limit *binding = &limits->all[limits->binding];
  const hr_limit_info *info = hr_limit_describe(binding->id);
  if (snapshot->proc.is_self) {
    puts("A program started from this shell");
  } else {
    hr_print_process(stdout, snapshot);
  }
  if (binding->threads_left == HR_UNKNOWN) {
    puts("No limit could be read.");
  } else {
    printf("Room for %s more thread%s. The limit that binds is %s (%s).\n",
           hr_text_count(binding->threads_left).text, binding->threads_left == 1 ? "" : "s",
           info->name, info->kind);
  }
  print_cost(&limits->cost);
  print_table(snapshot, limits);
  for (size_t i = 0; i < diagnosis->count; i++) {
    printf("\n%s\n", diagnosis->remedies[i].text);
    if (diagnosis->remedies[i].command == NULL) continue;
    fputs("    ", stdout);
    hr_terminal_put(stdout, diagnosis->remedies[i].command);
    putchar('\n');
  }
  hr_print_notes(stdout, snapshot);
}

static void print_json(const hr_snapshot *snapshot, const hr_limits *limits,
                       const hr_diagnosis *diagnosis) {
  hr_json_writer json = hr_look_json();
  hr_report_begin(&json, snapshot, "request");
  hr_report_limits(&json, limits);
  hr_json_put(&json, "smaller_stacks_help:%i advice:[", diagnosis->smaller_stacks_help);
  for (size_t i = 0; i < diagnosis->count; i++) {
    const hr_remedy *remedy = &diagnosis->remedies[i];
    hr_json_put(&json, "{ text:%s command:%s }", remedy->text, remedy->command);
  }
  hr_json_put(&json, "]");
  hr_report_end(&json);
}

int hr_cli_doctor(int argc, char **argv) {
  const unsigned about_locks =
      1U << HR_NOTE_NO_OWNER | 1U << HR_NOTE_BIONIC_MUTEXES | 1U << HR_NOTE_HOTSPOT_MONITORS;
  static const struct option options[] = {
      {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
  bool as_json = false;
  for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (option == 'h') return fputs(help, stdout) < 0;
    if (option != 'j') return hr_look_bad_option(argv, option);
    as_json = true;
  }
  int pid = 0, status = optind < argc ? hr_look_parse_pid(argc, argv, optind, &pid) : 0;
  if (status) return status;
  hr_look look = {0};
  int error = hr_look_take(&look, pid);
  const hr_limits *limits = error ? NULL : hr_limits_read(look.snapshot);
  if (limits) {
    look.snapshot->notes &= ~about_locks;
    hr_diagnosis diagnosis = hr_doctor_advise(look.snapshot, limits);
    (as_json ? print_json : print_text)(look.snapshot, limits, &diagnosis);
    hr_diagnosis_free(&diagnosis);
  }
  hr_look_end(&look);
  return limits ? 0 : hr_look_error(pid, error ? error : ENOMEM);
}
