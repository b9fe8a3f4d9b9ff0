#include "dex/report.h"

#include <stdlib.h>
#include <string.h>

#include "dex/names.h"
#include "dex/wording.h"

const struct hr_artifact *hr_earlier_artifact(const struct hr_dex_finding *finding) {
  const struct hr_artifact *a = finding->shadowed->artifact, *b = finding->winner->artifact;
  return a < b ? a : b;
}

const struct hr_artifact *hr_later_artifact(const struct hr_dex_finding *finding) {
  const struct hr_artifact *a = finding->shadowed->artifact, *b = finding->winner->artifact;
  return a < b ? b : a;
}

// Colliding short names make one group, whatever their packages: they have one cause.
static int compare_groups_of(const struct hr_dex_item *a, const struct hr_dex_item *b) {
  int order = HR_COMPARE(hr_earlier_artifact(a->finding), hr_earlier_artifact(b->finding));
  if (order == 0) order = HR_COMPARE(hr_later_artifact(a->finding), hr_later_artifact(b->finding));
  if (order == 0) order = HR_COMPARE(a->finding->is_name_collision, b->finding->is_name_collision);
  if (order != 0 || a->finding->is_name_collision) return order;
  size_t shorter = a->library_length < b->library_length ? a->library_length : b->library_length;
  order = memcmp(a->class_name, b->class_name, shorter);
  return order ? order : HR_COMPARE(a->library_length, b->library_length);
}

static int compare_items(const void *left, const void *right) {
  const struct hr_dex_item *a = left, *b = right;
  const struct hr_evidence *first = &a->finding->evidence, *second = &b->finding->evidence;
  int order = compare_groups_of(a, b);
  if (order == 0) order = HR_COMPARE(a->finding->orders, b->finding->orders);
  if (order == 0) order = HR_COMPARE(a->finding->kind, b->finding->kind);
  if (order == 0) order = HR_COMPARE(first->since, second->since);
  if (order == 0) order = HR_COMPARE(first->route, second->route);
  if (order == 0) order = strcmp(a->class_name, b->class_name);
  return order ? order : HR_COMPARE(a->finding, b->finding);
}

static int compare_groups(const void *left, const void *right) {
  const struct hr_dex_group *a = left, *b = right;
  return a->level != b->level ? HR_COMPARE(a->level, b->level) : HR_COMPARE(a->items, b->items);
}

// The length of the longest package, of up to `limit` characters, that holds both classes.
static size_t shared_package(const char *a, const char *b, size_t limit) {
  size_t length = 0;
  for (size_t i = 0; i <= limit && a[i] && a[i] == b[i]; i++) {
    if (a[i] == '.') length = i;
  }
  return length;
}

static struct hr_dex_group group_from(const struct hr_dex_item *items, size_t available) {
  struct hr_dex_group group = {.items = items, .level = HR_LEVEL_INFO, .package_length = SIZE_MAX};
  struct hr_index seen = {0};
  for (; group.count < available && compare_groups_of(items, &items[group.count]) == 0;
       group.count++) {
    const struct hr_dex_item *item = &items[group.count];
    uint64_t name_hash = item->finding->shadowed->name_hash;
    if (hr_index_find(&seen, name_hash, NULL) == NULL) hr_index_add(&seen, name_hash, 0);
    enum hr_level level = hr_level_of(item->finding->kind);
    if (level < group.level) group.level = level;
    group.package_length =
        shared_package(items->class_name, item->class_name, group.package_length);
  }
  group.class_count = seen.entries.count;
  hr_index_clear(&seen);
  return group;
}

void hr_dex_report_build(struct hr_dex_report *report, const struct hr_dex_findings *findings,
                         const struct hr_baseline *baseline) {
  for (size_t i = 0; i < findings->list.count; i++) {
    const struct hr_dex_finding *finding = &findings->list.items[i];
    char *name = hr_finding_class(finding);
    if (hr_baseline_accepts(baseline, finding, name)) {
      report->accepted++;
      free(name);
    } else {
      report->by_level[hr_level_of(finding->kind)]++;
      HR_PUSH(report->items, (struct hr_dex_item){finding, name, hr_library_length(name)});
    }
  }
  if (report->items.count == 0) return;
  qsort(report->items.items, report->items.count, sizeof *report->items.items, compare_items);
  for (size_t done = 0; done < report->items.count;) {
    struct hr_dex_group group = group_from(report->items.items + done, report->items.count - done);
    HR_PUSH(report->groups, group);
    done += group.count;
  }
  qsort(report->groups.items, report->groups.count, sizeof *report->groups.items, compare_groups);
}

void hr_dex_report_free(struct hr_dex_report *report) {
  for (size_t i = 0; i < report->items.count; i++) free(report->items.items[i].class_name);
  free(report->items.items);
  free(report->groups.items);
}
