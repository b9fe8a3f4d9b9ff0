// Decides which logs and dumps are of the same process. In doubt, they stay apart.
#include <stdlib.h>
#include <string.h>

#include "explain/record.h"

enum {
  MOST_KERNEL_LINES = 200, // that are tried against every process
  MOST_NAMESAKES = 16,     // earlier holders of a pid that a dump is tried against
};

static int by_pid_then_order(const void *a, const void *b) {
  const hr_process *left = *(hr_process *const *)a, *right = *(hr_process *const *)b;
  if (left->pid != right->pid) return left->pid < right->pid ? -1 : 1;
  return left->order < right->order ? -1 : 1;
}

// One source may have the whole path, and another only 15 bytes of the name.
static bool names_agree(const hr_process *a, const hr_process *b) {
  return !a->name || !b->name || strstr(a->name, b->name) || strstr(b->name, a->name);
}

static bool can_join(const hr_process *a, const hr_process *b) {
  if (a->absorbed || b->absorbed || (a->map && b->map)) return false;
  return names_agree(a, b) && !hr_times_differ(a->seconds, b->seconds, HR_LONG_SILENCE_SECONDS);
}

// Two logs of one pid were kept apart for a reason; a dump joins the latest that it can.
static void join_by_pid(hr_process **processes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    hr_process *later = processes[i];
    if (later->pid == 0) continue;
    for (size_t k = i; k-- > 0 && i - k <= MOST_NAMESAKES && processes[k]->pid == later->pid;) {
      hr_process *earlier = processes[k];
      if ((earlier->is_dump || later->is_dump) && can_join(earlier, later)) {
        earlier->is_dump &= later->is_dump;
        hr_process_absorb(earlier, later);
      }
    }
  }
}

static bool may_suffer(const hr_process *process, hr_faults causes) {
  for (size_t i = 0; i < process->sightings.count; i++) {
    if (process->sightings.items[i].causes & causes) return true;
  }
  return false;
}

// A kernel line with no pid is about the only process that failed in that way at that time.
static void join_kernel_line(hr_process *line, hr_process **processes, size_t count) {
  hr_process *victim = NULL;
  for (size_t i = 0; i < count; i++) {
    hr_process *process = processes[i];
    if (process->is_kernel || !may_suffer(process, line->sightings.items[0].causes) ||
        hr_times_differ(line->seconds, process->sightings.items[0].quote.seconds,
                        HR_SAME_MOMENT_SECONDS)) {
      continue;
    }
    if (victim != NULL) return;
    victim = process;
  }
  if (victim != NULL) hr_process_absorb(victim, line);
}

// The process that text with no pid is about: the chosen one, or else the only one that failed, or
// else the only one. NULL if there are several.
static hr_process *subject_of(hr_process **processes, size_t count, uint32_t pid) {
  hr_process *last[2] = {NULL, NULL};
  size_t seen[2] = {0, 0};
  for (size_t i = 0; i < count; i++) {
    hr_process *process = processes[i];
    if (process->pid == 0 || process->absorbed || (pid != 0 && process->pid != pid)) continue;
    bool failed = hr_process_has_failed(process);
    last[failed] = process;
    seen[failed]++;
  }
  bool failed = seen[true] > 0;
  return seen[failed] > 1 && pid == 0 ? NULL : last[failed];
}

static void join_nameless(hr_process **processes, size_t count, uint32_t chosen_pid) {
  hr_process *subject = subject_of(processes, count, chosen_pid), *nameless = NULL;
  for (size_t i = 0; i < count && processes[i]->pid == 0; i++) {
    hr_process *process = processes[i];
    if (process->absorbed || process->is_kernel || process->stands_apart) continue;
    hr_process *targets[] = {subject, nameless};
    for (size_t k = 0; k < 2 && !process->absorbed; k++) {
      if (targets[k] == NULL || !can_join(targets[k], process)) continue;
      if (targets[k]->dump.from_java && process->dump.from_java) continue;
      hr_process_absorb(targets[k], process);
    }
    if (!process->absorbed) nameless = process;
  }
}

void hr_record_finish(hr_record *record, uint32_t chosen_pid) {
  hr_process **processes = record->processes.items;
  size_t count = record->processes.count, kernel_lines = 0;
  if (count == 0) return;
  qsort(processes, count, sizeof(hr_process *), by_pid_then_order);
  join_by_pid(processes, count);
  join_nameless(processes, count, chosen_pid);
  for (size_t i = 0; i < count && processes[i]->pid == 0; i++) {
    if (processes[i]->is_kernel && kernel_lines++ < MOST_KERNEL_LINES) {
      join_kernel_line(processes[i], processes, count);
    }
  }
  for (size_t i = 0; i < count; i++) {
    if (!processes[i]->absorbed) hr_process_finish(processes[i]);
  }
}
