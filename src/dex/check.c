#include "dex/check.h"

#include <stdlib.h>

#include "dex/names.h"
#include "dex/parallel.h"

enum hr_level hr_level_of(enum hr_kind kind) {
  if (kind <= HR_KIND_INLINED_ACROSS) return HR_LEVEL_ERROR;
  return kind <= HR_KIND_EARLY_LOAD ? HR_LEVEL_WARNING : HR_LEVEL_INFO;
}

static struct hr_dex_finding duplicate(enum hr_kind kind, enum hr_order orders,
                                       struct hr_class *shadowed, struct hr_class *winner,
                                       struct hr_search_path loader) {
  struct hr_comparison comparison = hr_compare_classes(shadowed, winner, loader);
  bool collides = shadowed->artifact != winner->artifact &&
                  hr_names_collide(shadowed, winner, comparison.difference == HR_IDENTICAL);
  return (struct hr_dex_finding){kind, orders, shadowed, winner, comparison, {0}, collides};
}

static bool is_first_of_its_name(const struct hr_class *class) {
  return hr_artifact_find(class->artifact, class->name_hash) == class;
}

static void add_if_shown(struct hr_dex_findings *findings, struct hr_dex_finding finding,
                         enum hr_kind kind, struct hr_evidence evidence) {
  finding.kind = kind;
  finding.evidence = evidence;
  if (evidence.steps) HR_PUSH(findings->list, finding);
}

// Takes over the evidence in `fate`.
static void report_fate(struct hr_class *class, const struct hr_fate *fate, enum hr_order order,
                        struct hr_search_path loader, struct hr_dex_findings *findings) {
  static const enum hr_kind kinds[] = {[HR_IDENTICAL] = HR_KIND_IDENTICAL,
                                       [HR_BODIES_DIFFER] = HR_KIND_DIFFERS,
                                       [HR_WINNER_LACKS_MEMBER] = HR_KIND_LACKS_MEMBER};
  struct hr_dex_finding finding = duplicate(HR_KIND_INLINED, order, class, fate->winner, loader);
  finding.evidence = fate->abort;
  if (fate->abort.failure == HR_FAILS_MISSING) finding.kind = HR_KIND_INLINED_MISSING;
  if (fate->abort.failure == HR_FAILS_UNOPENED) finding.kind = HR_KIND_INLINED_ACROSS;
  if (fate->abort.steps == NULL) finding.kind = kinds[finding.comparison.difference];
  HR_PUSH(findings->list, finding);
  if (fate->abort.steps == NULL) {
    add_if_shown(findings, finding, HR_KIND_WRONG_CONSTANT, fate->wrong_constant);
  } else {
    free(fate->wrong_constant.steps);
  }
  add_if_shown(findings, finding, HR_KIND_EARLY_LOAD, fate->early_load);
}

static char *check_artifact(struct hr_artifact *artifact, const struct hr_loading *loading,
                            struct hr_dex_findings *findings) {
  if (loading->classes.artifacts[0] == artifact) return NULL;
  enum hr_order order = loading->is_child_first ? HR_CHILD_FIRST : HR_PARENT_FIRST;
  struct hr_fate *fates = hr_zeroed(artifact->class_count, sizeof *fates);
  bool is_any_shadowed = false;
  for (size_t i = 0; i < artifact->class_count; i++) {
    struct hr_class *winner = hr_search(loading->classes, artifact->classes[i].name_hash);
    if (winner != &artifact->classes[i]) fates[i].winner = winner;
    is_any_shadowed |= winner->artifact != artifact;
  }
  const struct hr_class *too_deep = NULL;
  if (is_any_shadowed) too_deep = hr_find_hazards(artifact, fates, loading);
  for (size_t i = 0; i < artifact->class_count; i++) {
    struct hr_class *class = &artifact->classes[i];
    if (fates[i].winner && is_first_of_its_name(class)) {
      report_fate(class, &fates[i], order, loading->winners, findings);
    }
  }
  free(fates);
  if (too_deep == NULL) return NULL;
  return hr_text_format("%s: %s has more than %d superclasses or %d supertypes, which is the limit",
                        artifact->path, hr_class_descriptor(too_deep), HR_MAX_SUPERCLASSES,
                        HR_MAX_SUPERTYPES);
}

static void check_multidex(struct hr_artifact *artifact, enum hr_order orders,
                           struct hr_dex_findings *findings) {
  if (artifact->by_name.entries.count == artifact->class_count) return;
  for (size_t i = 0; i < artifact->class_count; i++) {
    struct hr_class *class = &artifact->classes[i];
    struct hr_class *first = hr_artifact_find(artifact, class->name_hash);
    if (first == class) continue;
    HR_PUSH(findings->list, duplicate(HR_KIND_MULTIDEX, orders, class, first,
                                      (struct hr_search_path){&artifact, 1, NULL}));
  }
}

// Classes that the plugin shares with an earlier one, and not with the host.
static void check_isolated(struct hr_artifact *plugin, const struct hr_artifact *host,
                           struct hr_search_path host_last, struct hr_dex_findings *findings) {
  for (size_t i = 0; i < plugin->class_count; i++) {
    struct hr_class *class = &plugin->classes[i];
    struct hr_class *twin = hr_search(host_last, class->name_hash);
    if (twin->artifact == plugin) continue;
    if (hr_artifact_find(host, class->name_hash) || !is_first_of_its_name(class)) continue;
    HR_PUSH(findings->list, duplicate(HR_KIND_ISOLATED, HR_PARENT_FIRST, class, twin,
                                      (struct hr_search_path){&twin->artifact, 1, NULL}));
  }
}

struct outcome {
  struct hr_dex_findings findings;
  char *problem;
};

struct checks {
  struct hr_artifact *artifacts;
  enum hr_order orders;
  struct hr_search_path host_last;
  struct outcome *outcomes; // by artifact
};

static void run_task(void *context, size_t task, size_t worker) {
  (void)worker;
  const struct checks *checks = context;
  struct hr_artifact *host = checks->artifacts, *artifact = &checks->artifacts[task];
  struct outcome *outcome = &checks->outcomes[task];
  check_multidex(artifact, checks->orders, &outcome->findings);
  if (checks->orders & HR_CHILD_FIRST) {
    struct hr_loading shared = {checks->host_last, checks->host_last, .is_child_first = true,
                                .is_host = artifact == host};
    outcome->problem = check_artifact(artifact, &shared, &outcome->findings);
  }
  if (outcome->problem || artifact == host || !(checks->orders & HR_PARENT_FIRST)) return;
  struct hr_artifact *chain[] = {host, artifact};
  struct hr_loading own = {.classes = {chain, 2, NULL}, .winners = {chain, 1, NULL}};
  outcome->problem = check_artifact(artifact, &own, &outcome->findings);
  check_isolated(artifact, host, checks->host_last, &outcome->findings);
}

char *hr_dex_check(struct hr_artifact *artifacts, size_t count, enum hr_order orders,
                   struct hr_dex_findings *findings) {
  struct hr_artifact **host_last = hr_zeroed(count, sizeof(struct hr_artifact *));
  for (size_t i = 0; i < count; i++) host_last[i] = &artifacts[(i + 1) % count];
  struct outcome *outcomes = hr_zeroed(count, sizeof *outcomes);
  struct hr_index holders = hr_first_holders((struct hr_search_path){host_last, count, NULL});
  struct checks checks = {artifacts, orders, {host_last, count, &holders}, outcomes};
  hr_run_tasks(count, run_task, &checks);
  hr_index_clear(&holders);
  char *problem = NULL;
  for (size_t i = 0; i < count; i++) {
    for (size_t k = 0; k < outcomes[i].findings.list.count; k++)
      HR_PUSH(findings->list, outcomes[i].findings.list.items[k]);
    free(outcomes[i].findings.list.items);
    hr_keep_first(&problem, outcomes[i].problem);
  }
  free(outcomes);
  free(host_last);
  return problem;
}

void hr_dex_findings_free(struct hr_dex_findings *findings) {
  for (size_t i = 0; i < findings->list.count; i++) free(findings->list.items[i].evidence.steps);
  free(findings->list.items);
}
