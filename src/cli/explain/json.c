// An explanation, as one JSON object.
#include <inttypes.h>
#include <jansson.h>

#include "cli/explain/print.h"

static json_t *number(uint64_t value) {
  return json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value);
}

static json_t *number_or_null(uint64_t value) { return value ? number(value) : json_null(); }

static json_t *evidence_json(const hr_finding *finding) {
  json_t *list = json_array();
  for (size_t i = 0; i < finding->evidence.count; i++) {
    const hr_evidence *evidence = &finding->evidence.items[i];
    json_array_append_new(
        list, json_pack("{ss so ss ss?}", "file", evidence->quote.place.file, "line",
                        number_or_null(evidence->quote.place.line), "text", evidence->quote.text,
                        "meaning", evidence->meaning));
  }
  return list;
}

static json_t *map_json(const hr_finding *finding) {
  if (finding->process == NULL || finding->process->map == NULL) return json_null();
  const hr_address_space *space = &finding->process->map->space;
  json_t *used = json_object(), *largest = json_array(), *rungs = json_object();
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    json_object_set_new(used, hr_use_key(use), number(space->used[use]));
  }
  for (const hr_range *range = space->largest_free;
       range < space->largest_free + HR_LARGEST_FREE && range->size > 0; range++) {
    json_array_append_new(
        largest, json_pack("{so so}", "start", json_sprintf("0x%" PRIx64, range->start), "size",
                           number(range->size)));
  }
  for (size_t i = 0; i < finding->gains.count; i++) {
    json_object_set_new(rungs, finding->gains.items[i].rung, number(finding->gains.items[i].bytes));
  }
  return json_pack(
      "{so so so so so so so}", "capacity", number_or_null(hr_explain_capacity(finding->process)),
      "total", number(space->total), "free", number(space->free), "mappings",
      number(space->mappings), "used", used, "largest_free", largest, "recoverable", rungs);
}

static json_t *wait_json(const hr_thread_dump *dump, size_t index) {
  const hr_dumped_thread *thread = &dump->threads.items[index];
  return json_pack("{ss ss so}", "name", thread->name, "waits_for",
                   hr_thread_dump_owner(dump, index)->name, "line",
                   number_or_null(thread->wait.place.line));
}

static json_t *threads_json(const hr_process *process) {
  if (process == NULL || process->dump.total == 0) return json_null();
  const hr_thread_dump *dump = &process->dump;
  json_t *families = json_array(), *deadlocks = json_array(), *waiting = json_array();
  for (size_t i = 0; i < dump->families.count; i++) {
    const hr_dumped_family *family = &dump->families.items[i];
    json_array_append_new(
        families, json_pack("{ss so}", "name", family->name, "count", number(family->threads)));
  }
  for (size_t i = 0; i < dump->cycles; i++) {
    json_array_append_new(deadlocks, json_pack("{s[] s[]}", "threads", "stuck_behind"));
  }
  for (size_t i = 0; i < dump->threads.count; i++) {
    hr_wait_role role = hr_thread_dump_role(dump, i);
    const json_t *deadlock = json_array_get(deadlocks, (size_t)dump->nodes[i].cycle);
    if (role == HR_ROLE_WAITING) json_array_append_new(waiting, wait_json(dump, i));
    if (role == HR_ROLE_STUCK_BEHIND) {
      json_array_append_new(json_object_get(deadlock, "stuck_behind"), wait_json(dump, i));
    }
    if (!dump->nodes[i].leads_cycle) continue;
    size_t member = i;
    do {
      json_array_append_new(json_object_get(deadlock, "threads"), wait_json(dump, member));
      member = (size_t)dump->nodes[member].waits_for;
    } while (member != i);
  }
  return json_pack("{so so so so so}", "count", number(dump->total), "attached",
                   number_or_null(dump->managed), "families", families, "deadlocks", deadlocks,
                   "waiting", waiting);
}

static json_t *timeline_json(const hr_process *process) {
  json_t *list = json_array();
  for (size_t i = 0; process && i < process->timeline.count; i++) {
    const hr_moment *moment = &process->timeline.items[i];
    json_array_append_new(
        list, json_pack("{so ss so so ss?}", "time_ms", number(moment->milliseconds), "event",
                        moment->event, "bytes", number(moment->bytes), "count",
                        number(moment->count), "family", moment->family));
  }
  return list;
}

static json_t *finding_json(const hr_finding *finding) {
  static const char *const answers[] = {
      [HR_HELP_NO] = "no", [HR_HELP_MAYBE] = "maybe", [HR_HELP_YES] = "yes"};
  const hr_process *process = finding->process;
  json_t *candidates = json_array(), *advice = json_array();
  for (hr_fault cause = 0; cause < HR_FAULT_COUNT; cause++) {
    if (finding->candidates & HR_ONLY(cause))
      json_array_append_new(candidates, json_string(hr_fault_key(cause)));
  }
  for (size_t i = 0; i < finding->advice.count; i++) {
    json_array_append_new(advice, json_string(finding->advice.items[i]));
  }
  json_t *object = json_pack(
      "{ss ss sb so sb so ss?}", "cause", hr_fault_key(finding->cause), "verdict", finding->verdict,
      "certain", finding->certain, "candidates", candidates, "partial", finding->partial != NULL,
      "pid", number_or_null(process ? process->pid : 0), "name", process ? process->name : NULL);
  json_object_update_new(
      object,
      json_pack("{so so ss? s{ss ss?} so so so}", "evidence", evidence_json(finding), "advice",
                advice, "command", finding->command, "headroom", "helps", answers[finding->help],
                "reason", finding->help_reason, "address_space", map_json(finding), "threads",
                threads_json(process), "timeline", timeline_json(process)));
  return object;
}

void hr_explain_print_json(FILE *out, const hr_explanation *explanation) {
  json_t *object = hr_required(finding_json(explanation->findings.items)), *others = json_array();
  for (size_t i = 1; i < explanation->findings.count; i++) {
    json_array_append_new(others, finding_json(&explanation->findings.items[i]));
  }
  json_object_set_new(object, "others", others);
  json_object_set_new(object, "others_left_out", number(explanation->left_out));
  json_dumpf(object, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
  fputc('\n', out);
  json_decref(object);
}
