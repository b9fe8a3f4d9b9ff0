// Turns merged profiles into sizes, rules and a next step.
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/advise.h"
#include "governor/size.h"

enum {
  STEP_KB = 64,   // sizes are multiples of this
  MARGIN_KB = 64, // on top of twice the peak: for a runtime's reserve, and a signal handler
  STORM_THREADS = 100,
};

static uint64_t round_up(uint64_t kb) { return (kb + STEP_KB - 1) / STEP_KB * STEP_KB; }

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static uint32_t sum(uint32_t a, uint32_t b) { return a > UINT32_MAX - b ? UINT32_MAX : a + b; }

static void add_row(const void *node, VISIT visit, void *plan) {
  if (visit != postorder && visit != leaf) return;
  hr_advice *advice = plan;
  hr_advice_row *row = &advice->rows[advice->count++];
  row->fact = **(hr_fact *const *)node;
  hr_fact_pattern(&row->fact, row->pattern);
}

static int by_pattern(const void *a, const void *b) {
  return strcmp(((const hr_advice_row *)a)->pattern, ((const hr_advice_row *)b)->pattern);
}

// A family that was not measured, or has a size of its own, makes the whole row so.
static void cover(hr_fact *row, const hr_fact *other) {
  bool own_size = row->floor_kb >= row->full_kb || other->floor_kb >= other->full_kb;
  bool unmeasured = row->peak_kb == 0 || other->peak_kb == 0;
  hr_fact_merge(row, other);
  if (own_size) row->floor_kb = row->full_kb;
  if (unmeasured) row->peak_kb = 0;
}

static void join_same_patterns(hr_advice *advice) {
  qsort(advice->rows, advice->count, sizeof *advice->rows, by_pattern);
  size_t count = 0;
  for (const hr_advice_row *row = advice->rows; row < advice->rows + advice->count; row++) {
    if (count == 0 || by_pattern(&advice->rows[count - 1], row) != 0) {
      advice->rows[count++] = *row;
      continue;
    }
    hr_fact *joined = &advice->rows[count - 1].fact, before = *joined;
    cover(joined, &row->fact);
    joined->threads = sum(before.threads, row->fact.threads);
    joined->created = sum(before.created, row->fact.created);
  }
  advice->count = count;
}

// A rule for a library also matches those of its threads that are named later.
static void cover_by_library(const hr_fact *family, hr_advice *advice) {
  hr_advice_row key;
  hr_fact unnamed = *family;
  unnamed.name[0] = '\0';
  unnamed.threads = unnamed.created = unnamed.least_kb = 0;
  hr_fact_pattern(&unnamed, key.pattern);
  hr_advice_row *row = bsearch(&key, advice->rows, advice->count, sizeof key, by_pattern);
  if (row != NULL) cover(&row->fact, &unnamed);
}

static void cover_libraries(const void *node, VISIT visit, void *advice) {
  const hr_fact *family = *(hr_fact *const *)node;
  if ((visit == postorder || visit == leaf) && family->name[0] && family->library[0]) {
    cover_by_library(family, advice);
  }
}

static void judge(hr_advice_row *row) {
  const hr_fact *fact = &row->fact;
  uint64_t safe_kb = round_up(larger(2 * (uint64_t)fact->peak_kb + MARGIN_KB, fact->floor_kb));
  row->verdict = fact->overflow_kb != 0                                      ? HR_ADVICE_OVERFLOWED
                 : fact->peak_kb == 0 || fact->full_kb == 0                  ? HR_ADVICE_UNMEASURED
                 : fact->floor_kb >= fact->full_kb                           ? HR_ADVICE_OWN_SIZE
                 : safe_kb >= fact->full_kb || safe_kb > HR_MOST_SIZE / 1024 ? HR_ADVICE_NEEDS_ALL
                                                                             : HR_ADVICE_SHRINK;
  row->storms = fact->threads >= STORM_THREADS;
  row->recommended_kb = row->next_kb = fact->full_kb;
  if (row->verdict != HR_ADVICE_SHRINK) return;
  uint64_t half_kb = round_up((fact->least_kb ? fact->least_kb : fact->full_kb) / 2);
  row->recommended_kb = (uint32_t)safe_kb;
  row->next_kb = (uint32_t)larger(safe_kb, half_kb > HR_MOST_SIZE / 1024 ? safe_kb : half_kb);
  row->saved_bytes =
      (fact->full_kb - safe_kb) * 1024 * (fact->threads < 1 << 20 ? fact->threads : 1 << 20);
}

static int by_saving(const void *first, const void *second) {
  const hr_advice_row *a = first, *b = second;
  if (a->saved_bytes != b->saved_bytes) return a->saved_bytes > b->saved_bytes ? -1 : 1;
  return by_pattern(a, b);
}

// The last rule that matches wins, so libraries come before names, and small sizes first.
static int by_precedence(const void *first, const void *second) {
  const hr_advice_row *a = *(const hr_advice_row *const *)first,
                      *b = *(const hr_advice_row *const *)second;
  bool a_named = a->fact.name[0] != '\0', b_named = b->fact.name[0] != '\0';
  if (a_named != b_named) return a_named ? 1 : -1;
  if (a->recommended_kb != b->recommended_kb) return a->recommended_kb < b->recommended_kb ? -1 : 1;
  return by_pattern(a, b);
}

static void choose_rules(hr_advice *advice, hr_advice_verdict verdict) {
  for (hr_advice_row *row = advice->rows; row < advice->rows + advice->count; row++) {
    if (row->verdict != verdict || advice->rule_count == HR_MOST_RULES) continue;
    advice->rules[advice->rule_count++] = row;
    advice->saved_bytes += row->saved_bytes;
  }
}

static hr_advice_step next_step(const hr_advice *advice) {
  if (advice->fleet->backed_off != 0) return HR_STEP_HOLD;
  for (size_t i = 0; i < advice->rule_count; i++) {
    const hr_advice_row *row = advice->rules[i];
    bool is_there = row->fact.least_kb != 0 && row->fact.least_kb <= row->recommended_kb;
    if (row->verdict == HR_ADVICE_SHRINK && !is_there) return HR_STEP_SHRINK;
  }
  return advice->count == 0 ? HR_STEP_MEASURE : HR_STEP_DONE;
}

hr_advice hr_advice_plan(const hr_fleet *fleet) {
  hr_advice advice = {.fleet = fleet, .rows = hr_zeroed(fleet->family_count, sizeof *advice.rows)};
  twalk_r(fleet->families, add_row, &advice);
  join_same_patterns(&advice);
  twalk_r(fleet->families, cover_libraries, &advice);
  for (size_t i = 0; i < advice.count; i++) judge(&advice.rows[i]);
  qsort(advice.rows, advice.count, sizeof *advice.rows, by_saving);
  choose_rules(&advice, HR_ADVICE_OVERFLOWED);
  choose_rules(&advice, HR_ADVICE_SHRINK);
  qsort(advice.rules, advice.rule_count, sizeof(void *), by_precedence);
  advice.step = next_step(&advice);
  advice.heap_floor_mb = (uint32_t)((hr_fact_heap_floor(&fleet->heap) + (1 << 20) - 1) >> 20);
  return advice;
}
