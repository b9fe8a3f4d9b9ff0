#include "explain/record.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
  uint32_t pid;
  char *name;
  hr_process *process; // NULL until it logs something of interest
} pid_entry;

bool hr_record_refuse(hr_record *record, char *reason) {
  if (record->error == NULL) {
    record->error = reason;
  } else {
    free(reason);
  }
  return false;
}

const char *hr_record_add_file(hr_record *record, const char *name) {
  return *HR_APPEND(record->files) = hr_text_copy(hr_text_of(name), SIZE_MAX);
}

static void refuse_past(hr_record *record, hr_place place, int limit, const char *what) {
  hr_record_refuse(
      record, hr_text_format("%s:%" PRIu64 ": the input has over %s %s; give less of it",
                             place.file, place.line, hr_text_count((uint64_t)limit).text, what));
}

void hr_record_count_entry(hr_record *record, hr_place place) {
  if (++record->entries <= HR_MOST_ENTRIES) return;
  refuse_past(record, place, HR_MOST_ENTRIES, "mappings, threads, locks and events");
}

void hr_record_count_bytes(hr_record *record, hr_place place, size_t bytes) {
  record->failure_bytes += bytes;
  if (record->failure_bytes <= HR_MOST_FAILURE_BYTES) return;
  refuse_past(record, place, HR_MOST_FAILURE_BYTES >> 20, "MB of distinct failures");
}

hr_process *hr_record_add_dump(hr_record *record, hr_place place) {
  if (record->processes.count == HR_MOST_PROCESSES) {
    refuse_past(record, place, HR_MOST_PROCESSES, "crashes and dumps");
  }
  hr_process *process = hr_zeroed(1, sizeof *process);
  process->order = record->processes.count;
  process->last_seen = ++record->clock;
  process->is_dump = true;
  hr_record_count_bytes(record, place, sizeof *process + sizeof(pid_entry));
  return *HR_APPEND(record->processes) = process; // NOLINT(bugprone-sizeof-expression)
}

static int by_pid(const void *a, const void *b) {
  return HR_COMPARE(((const pid_entry *)a)->pid, ((const pid_entry *)b)->pid);
}

static pid_entry *entry_of(hr_record *record, uint32_t pid) {
  pid_entry **found = tfind(&(pid_entry){.pid = pid}, &record->by_pid, by_pid);
  if (found != NULL) return *found;
  pid_entry *entry = hr_zeroed(1, sizeof *entry);
  entry->pid = pid;
  tsearch(entry, &record->by_pid, by_pid);
  record->pids++;
  return entry;
}

hr_process *hr_record_logger(hr_record *record, uint32_t pid, int64_t seconds, hr_place place) {
  pid_entry *entry = entry_of(record, pid);
  hr_process *process = entry->process;
  if (process == NULL || hr_times_differ(process->seconds, seconds, HR_LONG_SILENCE_SECONDS)) {
    process = entry->process = hr_record_add_dump(record, place);
    process->pid = pid;
    process->is_dump = false;
    if (entry->name) hr_process_set_name(process, hr_text_of(entry->name));
  }
  if (seconds != 0) process->seconds = seconds;
  return process;
}

static void free_entry(void *entry) {
  free(((pid_entry *)entry)->name);
  free(entry);
}

void hr_record_renew_pid(hr_record *record, uint32_t pid, hr_text name) {
  pid_entry **found = tfind(&(pid_entry){.pid = pid}, &record->by_pid, by_pid);
  if (found != NULL) {
    pid_entry *old = *found;
    tdelete(old, &record->by_pid, by_pid);
    free_entry(old);
    record->pids--;
  }
  if (name.length > 0 && record->pids < HR_MOST_NAMED_PIDS) {
    entry_of(record, pid)->name = hr_text_copy(name, HR_LONGEST_NAME);
  }
}

void hr_record_free(hr_record *record) {
  for (size_t i = 0; i < record->processes.count; i++) hr_process_free(record->processes.items[i]);
  for (size_t i = 0; i < record->files.count; i++) free(record->files.items[i]);
  free(record->processes.items);
  free(record->files.items);
  tdestroy(record->by_pid, free_entry);
  free(record->error);
}
