// Ranks the findings of all processes, and keeps the most telling.
#include <stdlib.h>
#include <string.h>

#include "explain/finding.h"

enum { MOST_LOOKALIKES = 10 };
enum { MOST_HELD = 1000 }; // findings, before those that will not be shown are dropped

static bool is_fatal(const hr_finding *finding) {
  return finding->fatal || finding->cause == HR_FAULT_DEADLOCK;
}

static int clarity(const hr_finding *finding) {
  return 2 * (finding->cause != HR_FAULT_UNDECIDED) + finding->failed;
}

// A death is what the reader asks about, however unclear its cause.
static int rank(const hr_finding *finding) {
  return is_fatal(finding) ? 8 + !finding->survived : 4 * !finding->survived + clarity(finding);
}

// Of two processes the later matters more; within one, the first failure causes the next.
static int most_telling_first(const void *a, const void *b) {
  const hr_finding *left = a, *right = b;
  if (rank(left) != rank(right)) return rank(right) - rank(left);
  if (left->process != right->process)
    return left->process->last_seen > right->process->last_seen ? -1 : 1;
  if (clarity(left) != clarity(right)) return clarity(right) - clarity(left);
  return left->sequence < right->sequence ? -1 : 1;
}

static bool is_wanted(const hr_process *process, uint32_t pid) {
  return !process->absorbed && (pid == 0 || process->pid == pid);
}

static hr_finding no_failure(const hr_record *record, uint32_t pid) {
  hr_finding finding = {.cause = HR_FAULT_NONE, .certain = true};
  size_t dumps = 0;
  for (size_t i = 0; i < record->processes.count; i++) {
    const hr_process *process = record->processes.items[i];
    if (!is_wanted(process, pid)) continue;
    if (process->partial) finding.partial = process->partial;
    if (process->map || process->dump.total > 0) finding.process = dumps++ == 0 ? process : NULL;
    for (size_t k = 0; k < process->sightings.count && finding.evidence.count < MOST_LOOKALIKES;
         k++) {
      hr_finding_quote(&finding, &process->sightings.items[k]);
    }
  }
  if (finding.process) finding.runtime = finding.process->runtime;
  if (dumps > 1) {
    *HR_APPEND(finding.advice) = hr_text_format(
        "The input has %s dumps. To see one's map and threads, choose it with --pid.",
        hr_text_count(dumps).text);
  }
  return finding;
}

// A bugreport has one crash in its log, in a tombstone and in DropBox; jstack is run thrice.
static bool repeats(const hr_finding *kept, size_t count, const hr_finding *finding) {
  for (size_t i = 0; i < count; i++) {
    if (strcmp(kept[i].verdict, finding->verdict) == 0) return true;
  }
  return false;
}

// Sorts the findings, words them, and keeps the first HR_MOST_FINDINGS that differ.
static void keep_most_telling(hr_explanation *explanation) {
  hr_finding *findings = explanation->findings.items;
  qsort(findings, explanation->findings.count, sizeof *findings, most_telling_first);
  size_t kept = 0;
  for (size_t i = 0; i < explanation->findings.count; i++) {
    if (findings[i].verdict == NULL) hr_finding_word(&findings[i]);
    bool is_new = !repeats(findings, kept, &findings[i]);
    if (is_new && kept < HR_MOST_FINDINGS) {
      findings[kept++] = findings[i];
    } else {
      explanation->left_out += is_new;
      hr_finding_free(&findings[i]);
    }
  }
  explanation->findings.count = kept;
}

hr_explanation hr_explain(const hr_record *record, uint32_t pid) {
  hr_explanation explanation = {0};
  for (size_t i = 0; i < record->processes.count; i++) {
    const hr_process *process = record->processes.items[i];
    if (is_wanted(process, pid)) hr_explain_process(&explanation, process);
    if (explanation.findings.count > MOST_HELD) keep_most_telling(&explanation);
  }
  if (explanation.findings.count == 0) *HR_APPEND(explanation.findings) = no_failure(record, pid);
  keep_most_telling(&explanation);
  for (size_t i = 0; i < explanation.findings.count; i++) {
    hr_finding_advise(&explanation.findings.items[i]);
  }
  return explanation;
}

void hr_explanation_free(hr_explanation *explanation) {
  for (size_t i = 0; i < explanation->findings.count; i++)
    hr_finding_free(&explanation->findings.items[i]);
  free(explanation->findings.items);
}
