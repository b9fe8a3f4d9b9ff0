#include "explain/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1 };

static const hr_message
    failed = {.runtime = HR_RUNTIME_HEADROOM,
              .of_thread = true,
              .meaning = "Headroom recorded this as the call finally failed."},
    at_limit = {.runtime = HR_RUNTIME_HEADROOM,
                .of_thread = true,
                .meaning = "Under this limit, not one more thread can start."},
    rescued = {.runtime = HR_RUNTIME_HEADROOM,
               .survived = true,
               .meaning = "A call failed for lack of addresses, and Headroom began to make room."},
    refused = {.runtime = HR_RUNTIME_HEADROOM,
               .meaning = "Under pressure, a call failed after all."},
    overflowed = {.runtime = HR_RUNTIME_HEADROOM,
                  .risks = HR_ONLY(HR_FAULT_STACK_OVERFLOW),
                  .meaning = "Headroom had made this stack smaller, and the thread needed more."},
    clamped = {.runtime = HR_RUNTIME_HEADROOM,
               .risks = HR_ONLY(HR_FAULT_JAVA_HEAP),
               .meaning = "Headroom lowered the Java heap's limit."};

typedef struct {
  hr_record *record;
  hr_process *process;
  hr_place place;
} target;

static uint64_t number(const json_t *object, const char *key) {
  double value = json_number_value(json_object_get(object, key));
  return value > 0 && value < (double)INT64_MAX ? (uint64_t)value : 0;
}

static const char *word(const json_t *object, const char *key) {
  const char *value = json_string_value(json_object_get(object, key));
  return value ? value : "";
}

static char *copy_word(const json_t *object, const char *key) {
  return hr_text_copy(hr_text_of(word(object, key)), HR_LONGEST_NAME);
}

static hr_quote quote(const target *to, const char *key, const json_t *value) {
  char *json = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
  char *whole = hr_text_format("%s: %s", key, json ? json : "null");
  hr_quote result = {to->place, hr_text_copy(hr_text_of(whole), HR_LONGEST_QUOTE), 0};
  free(whole);
  free(json);
  return result;
}

static hr_faults causes_named(const char *key) {
  hr_faults any = 0;
  for (hr_fault cause = HR_FAULT_ADDRESS_SPACE; cause <= HR_FAULT_COMMIT_LIMIT; cause++) {
    if (strcmp(key, hr_fault_key(cause)) == 0) return HR_ONLY(cause);
    any |= HR_ONLY(cause);
  }
  return any;
}

static void sight(const target *to, const hr_message *message, hr_faults causes, const char *key,
                  const json_t *value) {
  *HR_APPEND(to->process->sightings) = (hr_sighting){message,
                                                     causes,
                                                     quote(to, key, value),
                                                     1,
                                                     number(value, "bytes"),
                                                     .fatal = message == &failed};
}

static void read_space(const target *to, const json_t *summary) {
  if (number(summary, "ceiling") == 0) return;
  hr_process_start_map(to->process, quote(to, "address_space", summary));
  hr_map *map = to->process->map;
  hr_address_space *space = &map->space;
  map->is_summary = map->reaches_stack = true;
  space->ceiling = number(summary, "ceiling");
  space->total = number(summary, "total");
  space->free = number(summary, "free");
  space->mappings = (size_t)number(summary, "mappings");
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    space->used[use] = number(json_object_get(summary, "used"), hr_use_key(use));
  }
  for (size_t i = 0; i < HR_LARGEST_FREE; i++) {
    const json_t *range = json_array_get(json_object_get(summary, "largest_free"), i);
    space->largest_free[i] =
        (hr_range){strtoull(word(range, "start"), NULL, 16), number(range, "size")};
  }
}

static void read_deadlocked(const target *to, const json_t *threads) {
  size_t i;
  const json_t *thread;
  json_array_foreach(threads, i, thread) {
    hr_record_count_entry(to->record, to->place);
    *HR_APPEND(to->process->dump.threads) = (hr_dumped_thread){
        .name = copy_word(thread, "name"),
        .id = number(thread, "tid"),
        .owner_id = number(json_object_get(thread, "owner"), "tid"),
        .wait = quote(to, "deadlocks", thread),
    };
  }
}

static void read_threads(const target *to, const json_t *report) {
  size_t i;
  const json_t *item;
  to->process->dump.place = to->place;
  json_array_foreach(json_object_get(report, "families"), i, item) {
    hr_record_count_entry(to->record, to->place);
    *HR_APPEND(to->process->dump.families) =
        (hr_dumped_family){copy_word(item, "name"), (size_t)number(item, "count")};
  }
  json_array_foreach(json_object_get(report, "deadlocks"), i, item) {
    read_deadlocked(to, json_object_get(item, "threads"));
    read_deadlocked(to, json_object_get(item, "stuck_behind"));
  }
}

static void read_limits(const target *to, const json_t *report) {
  size_t i;
  const json_t *limit;
  json_array_foreach(json_object_get(report, "limits"), i, limit) {
    if (strcmp(word(limit, "name"), "RLIMIT_AS") == 0) {
      uint64_t bytes = number(limit, "limit");
      hr_process_set_clue(to->process, HR_CLUE_SIZE_LIMIT, bytes ? bytes : HR_UNLIMITED,
                          quote(to, "limits", limit));
    }
    const json_t *left = json_object_get(limit, "threads_left");
    if (!json_is_true(json_object_get(limit, "binds")) || !json_is_integer(left) ||
        json_integer_value(left) != 0) {
      continue;
    }
    // A process that Headroom keeps going is at its limit by design.
    hr_faults causes = causes_named(word(limit, "kind"));
    const hr_sighting *first = to->process->sightings.items;
    if (first == NULL || (first->fatal && (first->causes & causes))) {
      sight(to, &at_limit, causes, "limits", limit);
      return;
    }
  }
}

static void read_timeline(const target *to, const json_t *timeline, bool has_failure) {
  size_t i;
  const json_t *event, *trim = NULL, *pressure = NULL, *refusal = NULL;
  json_array_foreach(timeline, i, event) {
    hr_record_count_entry(to->record, to->place);
    *HR_APPEND(to->process->timeline) = (hr_moment){
        number(event, "time_ms"), number(event, "bytes"), number(event, "count"),
        copy_word(event, "event"), *word(event, "family") ? copy_word(event, "family") : NULL};
    const char *name = word(event, "event");
    if (strcmp(name, "refusal") == 0) {
      refusal = event;
    } else if (strcmp(name, "pressure") == 0) {
      pressure = event;
    } else if (strcmp(name, "trim") == 0) {
      trim = event; // it shows pressure whose start has left the timeline
    }
  }
  const hr_faults space = HR_ONLY(HR_FAULT_ADDRESS_SPACE);
  if (pressure == NULL) pressure = trim;
  if (pressure) sight(to, &rescued, space, "timeline", pressure);
  if (refusal && !has_failure) {
    sight(to, &refused, pressure ? space : causes_named(""), "timeline", refusal);
  }
}

// The first overflow of a shrunk stack, and the first clamp of the heap.
static void read_shrinking(const target *to, const json_t *timeline) {
  size_t i;
  const json_t *event, *overflow = NULL, *clamp = NULL;
  json_array_foreach(timeline, i, event) {
    if (!overflow && strcmp(word(event, "event"), "overflow") == 0) overflow = event;
    if (!clamp && strcmp(word(event, "event"), "heap") == 0) clamp = event;
  }
  if (overflow) sight(to, &overflowed, overflowed.risks, "timeline", overflow);
  if (clamp) sight(to, &clamped, 0, "timeline", clamp);
}

void hr_report_read(hr_record *record, hr_place place, const json_t *report, bool cut_off) {
  if (number(report, "version") > VERSION) {
    hr_record_refuse(
        record, hr_text_format("%s: the report is of version %" PRIu64 "; use a newer headroom",
                               place.file, number(report, "version")));
    return;
  }
  const target to = {record, hr_record_add_dump(record, place), place};
  hr_process *process = to.process;
  process->pid = (uint32_t)number(report, "pid");
  hr_process_set_name(process, hr_text_of(word(report, "name")));
  process->on_android = strcmp(word(report, "libc"), "bionic") == 0;
  process->governed = json_is_object(json_object_get(report, "governor"));
  if (strcmp(word(report, "runtime"), "hotspot") == 0) process->runtime = HR_RUNTIME_HOTSPOT;
  if (strcmp(word(report, "runtime"), "cpython") == 0) process->runtime = HR_RUNTIME_PYTHON;
  if (cut_off) process->partial = place.file;
  const json_t *failure = json_object_get(report, "failure");
  if (json_is_object(failure))
    sight(&to, &failed, causes_named(word(failure, "cause")), "failure", failure);
  read_space(&to, json_object_get(report, "address_space"));
  read_threads(&to, report);
  read_timeline(&to, json_object_get(report, "timeline"), json_is_object(failure));
  read_limits(&to, report);
  read_shrinking(&to, json_object_get(report, "timeline"));
}
