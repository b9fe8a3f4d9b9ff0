// Groups a process's messages into failures, and decides each one's cause.
#include "explain/finding.h"

#include <stdlib.h>
#include <string.h>

#include "explain/weigh.h"

enum { USUAL_REPEATS = 3 }; // a runtime logs one failure as it throws, as it dies and in the dump
enum { MOST_WAITS_QUOTED = 12 };

void hr_finding_free(hr_finding *finding) {
  for (size_t i = 0; i < finding->evidence.count; i++) free(finding->evidence.items[i].meaning);
  for (size_t i = 0; i < finding->advice.count; i++) free(finding->advice.items[i]);
  free(finding->evidence.items);
  free(finding->advice.items);
  free(finding->gains.items);
  free(finding->verdict);
  free(finding->command);
  free(finding->help_reason);
}

static void add_evidence(hr_finding *finding, hr_quote quote, char *meaning) {
  for (size_t i = 0; i < finding->evidence.count; i++) {
    hr_evidence *earlier = &finding->evidence.items[i];
    if (earlier->quote.text != quote.text) continue;
    if (meaning && !(earlier->meaning && strstr(earlier->meaning, meaning))) {
      char *both = earlier->meaning ? hr_text_format("%s %s", earlier->meaning, meaning)
                                    : hr_text_format("%s", meaning);
      free(earlier->meaning);
      earlier->meaning = both;
    }
    free(meaning);
    return;
  }
  *HR_APPEND(finding->evidence) = (hr_evidence){quote, meaning};
}

void hr_finding_quote(hr_finding *finding, const hr_sighting *sighting) {
  const char *meaning = sighting->message->meaning;
  add_evidence(finding, sighting->quote,
               sighting->repeats <= USUAL_REPEATS
                   ? hr_text_format("%s", meaning)
                   : hr_text_format("%s It is logged %s times.", meaning,
                                    hr_text_count(sighting->repeats).text));
}

// Another log or dump of the process may have said the same.
static void quote_once(hr_finding *finding, const hr_sighting *sighting) {
  for (size_t i = 0; i < finding->evidence.count; i++) {
    const char *meaning = finding->evidence.items[i].meaning;
    if (meaning && strstr(meaning, sighting->message->meaning)) return;
  }
  hr_finding_quote(finding, sighting);
}

static void quote_weight(hr_finding *finding, const hr_weight *weight) {
  const hr_quote *last = weight->quotes[weight->quotes[1] != NULL];
  finding->at_ceiling |= weight->at_ceiling;
  if (last == NULL) return;
  if (weight->quotes[0] && weight->quotes[0] != last)
    add_evidence(finding, *weight->quotes[0], NULL);
  add_evidence(finding, *last, hr_text_format("%s", weight->reason));
}

static void quote_cycles(hr_finding *finding) {
  const hr_thread_dump *dump = &finding->process->dump;
  for (size_t i = 0, quoted = 0; i < dump->threads.count && quoted < MOST_WAITS_QUOTED; i++) {
    const hr_dumped_thread *thread = &dump->threads.items[i];
    if (hr_thread_dump_role(dump, i) != HR_ROLE_IN_CYCLE || thread->wait.text == NULL) continue;
    add_evidence(finding, thread->wait,
                 hr_text_format("\"%s\" waits for a lock that \"%s\" holds.", thread->name,
                                hr_thread_dump_owner(dump, i)->name));
    quoted++;
  }
}

// Settles on one of `causes`, if the figures allow. `likely` is what the messages suggest, and
// `proven` whether they leave no doubt.
static void decide(hr_finding *finding, const hr_failure *failure, hr_faults causes,
                   hr_fault likely, bool proven) {
  hr_weight weights[HR_FAULT_COUNT] = {0};
  hr_faults open = 0;
  hr_fault best = HR_FAULT_NONE;
  for (hr_fault cause = HR_FAULT_ADDRESS_SPACE; cause < HR_FAULT_COUNT; cause++) {
    if (!(causes & HR_ONLY(cause))) continue;
    weights[cause] = hr_weigh(failure, cause);
    if (weights[cause].outcome != HR_RULED_OUT) open |= HR_ONLY(cause);
    if (weights[cause].outcome > weights[best].outcome) best = cause;
  }
  hr_fault sole = hr_fault_sole(causes);
  finding->certain = proven || weights[best].outcome == HR_CONFIRMED;
  if (finding->certain) {
    finding->cause = sole != HR_FAULT_UNDECIDED ? sole : best;
    finding->candidates = HR_ONLY(finding->cause);
    if (weights[finding->cause].outcome != HR_RULED_OUT)
      quote_weight(finding, &weights[finding->cause]);
    return;
  }
  if (open == 0 && sole != HR_FAULT_UNDECIDED) return; // a hint that the figures refute
  finding->candidates = open ? open : causes;
  finding->cause = weights[best].outcome == HR_SUGGESTED ? best
                   : open & HR_ONLY(likely)              ? likely
                                                         : hr_fault_sole(open);
  for (hr_fault cause = 0; cause < HR_FAULT_COUNT; cause++) {
    bool said = cause == HR_FAULT_FRAGMENTATION &&
                weights[cause].quotes[0] == weights[HR_FAULT_ADDRESS_SPACE].quotes[0];
    if (!said) quote_weight(finding, &weights[cause]);
  }
}

// The messages of one failure are those that some cause explains together.
typedef struct {
  hr_finding finding;
  hr_failure failure;
  hr_faults causes;
  hr_faults firm_causes; // as they would be without hints
  hr_fault likely;
  bool from_glibc;
} group;

static void join_group(group *g, const hr_sighting *sighting) {
  const hr_message *message = sighting->message;
  hr_finding *finding = &g->finding;
  if (finding->first == NULL) {
    finding->first = sighting;
    finding->survived = true;
    g->causes = g->firm_causes = ~0U;
    g->failure.seconds = sighting->quote.seconds;
  }
  if (finding->first->parts[0] == NULL && sighting->parts[0] != NULL) finding->first = sighting;
  g->causes &= sighting->causes;
  if (!message->is_hint) g->firm_causes &= sighting->causes;
  if (!(g->causes & HR_ONLY(g->likely))) g->likely = message->likely;
  g->from_glibc |= sighting->from_glibc;
  g->failure.of_thread |= message->of_thread;
  if (g->failure.request == 0) g->failure.request = sighting->request;
  if (g->failure.size == NULL && sighting->size.quote.text) g->failure.size = &sighting->size;
  if (message->runtime > finding->runtime) finding->runtime = message->runtime;
  finding->fatal |= sighting->fatal;
  finding->survived &= message->survived;
  quote_once(finding, sighting);
}

static void keep(hr_explanation *explanation, hr_finding finding, const hr_process *process) {
  finding.process = process;
  finding.partial = process->partial;
  finding.sequence = explanation->findings.count;
  if (finding.first == NULL) finding.on_android = process->on_android;
  if (process->runtime != HR_RUNTIME_NATIVE) finding.runtime = process->runtime;
  if (finding.cause == HR_FAULT_DEADLOCK) quote_cycles(&finding);
  *HR_APPEND(explanation->findings) = finding;
}

// The latest failure that `sighting` can be of, or NULL. One that Headroom overcame comes last.
static group *group_for(const hr_sighting *sighting, group *groups, size_t count) {
  group *best = NULL;
  for (group *g = groups; g < groups + count; g++) {
    if (!(g->causes & sighting->causes)) continue;
    if (best == NULL || best->finding.survived || !g->finding.survived) best = g;
  }
  return best;
}

// When messages other than hints told of a cause, or 0.
typedef struct {
  int64_t first, last;
} period;

static void find_periods(const hr_process *process, period periods[HR_FAULT_COUNT]) {
  for (size_t i = 0; i < process->sightings.count; i++) {
    const hr_sighting *sighting = &process->sightings.items[i];
    int64_t seconds = sighting->quote.seconds;
    if (sighting->message->is_hint || seconds == 0) continue;
    for (hr_faults left = sighting->causes; left != 0; left &= left - 1) {
      period *told = &periods[__builtin_ctz(left)];
      if (told->first == 0 || seconds < told->first) told->first = seconds;
      if (seconds > told->last) told->last = seconds;
    }
  }
}

// A hint from another moment must not narrow the causes of a real failure.
static bool is_stray_hint(const hr_sighting *hint, const period periods[HR_FAULT_COUNT]) {
  for (hr_faults left = hint->causes; hint->message->is_hint && left != 0; left &= left - 1) {
    period told = periods[__builtin_ctz(left)];
    if (hr_times_differ(told.first, hint->quote.seconds, HR_SAME_MOMENT_SECONDS) ||
        hr_times_differ(told.last, hint->quote.seconds, HR_SAME_MOMENT_SECONDS)) {
      return true;
    }
  }
  return false;
}

// The mapping count refuses a guard's few pages far more often than it does a large range.
static hr_fault likely_cause(const group *g) {
  enum { LARGE_REQUEST = 1 << 20 };
  bool has_addresses = g->causes == (HR_ONLY(HR_FAULT_COMMIT_LIMIT) | HR_ONLY(HR_FAULT_MAP_COUNT));
  bool large = !g->failure.of_thread && g->failure.request >= LARGE_REQUEST;
  return has_addresses && large ? HR_FAULT_COMMIT_LIMIT : g->likely;
}

static void quote_shrinking(hr_finding *finding, const hr_process *process) {
  for (size_t i = 0; i < process->sightings.count; i++) {
    const hr_sighting *sighting = &process->sightings.items[i];
    if (!(sighting->message->risks & HR_ONLY(finding->cause))) continue;
    finding->shrunk = true;
    quote_once(finding, sighting);
  }
}

// Gives the causes that the messages could have.
static hr_faults explain_messages(hr_explanation *explanation, const hr_process *process) {
  group groups[HR_FAULT_COUNT] = {0}; // their causes are disjoint, so there are no more
  size_t count = 0;
  period periods[HR_FAULT_COUNT] = {0};
  find_periods(process, periods);
  for (size_t i = 0; i < process->sightings.count; i++) {
    const hr_sighting *sighting = &process->sightings.items[i];
    if (sighting->causes == 0 || is_stray_hint(sighting, periods)) continue;
    group *g = group_for(sighting, groups, count);
    join_group(g ? g : &groups[count++], sighting);
  }
  hr_faults covered = 0;
  for (group *g = groups; g < groups + count; g++) {
    hr_runtime_kind runtime = g->finding.runtime;
    bool android_runtime = runtime == HR_RUNTIME_ART || runtime == HR_RUNTIME_BIONIC;
    g->failure.process = process;
    g->failure.failed = g->finding.failed = true;
    g->failure.on_android = (process->on_android || android_runtime) && !g->from_glibc;
    g->finding.on_android = g->failure.on_android;
    g->finding.request = g->failure.request;
    decide(&g->finding, &g->failure, g->causes, likely_cause(g),
           hr_fault_sole(g->firm_causes) != HR_FAULT_UNDECIDED);
    if (g->finding.cause == HR_FAULT_NONE) {
      hr_finding_free(&g->finding);
      continue;
    }
    quote_shrinking(&g->finding, process);
    keep(explanation, g->finding, process);
    covered |= g->causes;
  }
  return covered;
}

void hr_explain_process(hr_explanation *explanation, const hr_process *process) {
  hr_faults covered = explain_messages(explanation, process);
  if (process->dump.cycles > 0 && !(covered & HR_ONLY(HR_FAULT_DEADLOCK))) {
    keep(explanation,
         (hr_finding){.cause = HR_FAULT_DEADLOCK,
                      .candidates = HR_ONLY(HR_FAULT_DEADLOCK),
                      .certain = true,
                      .failed = true},
         process);
  }
  if (covered & HR_ONLY(HR_FAULT_ADDRESS_SPACE)) covered |= HR_ONLY(HR_FAULT_FRAGMENTATION);
  const hr_failure snapshot = {.process = process, .on_android = process->on_android};
  for (hr_fault cause = HR_FAULT_ADDRESS_SPACE; cause <= HR_FAULT_FD_LIMIT; cause++) {
    hr_weight weight = hr_weigh(&snapshot, cause);
    if (weight.outcome != HR_CONFIRMED || (covered & HR_ONLY(cause))) continue;
    hr_finding finding = {.cause = cause, .candidates = HR_ONLY(cause), .certain = true};
    quote_weight(&finding, &weight);
    keep(explanation, finding, process);
  }
}
