// dexcheck's report for people: one item for each library that two files share.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/dexcheck.h"
#include "cli/print_line.h"
#include "dex/names.h"
#include "dex/wording.h"

enum { ERROR_EXAMPLES = 3, OTHER_EXAMPLES = 1 };

static const char *classes(size_t count) { return count == 1 ? "class" : "classes"; }
static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static void print_artifact(const struct hr_artifact *artifact, bool is_host) {
  HR_PRINT_LINE(
      stdout, "%-7s %s: %zu %s and %zu method%s in %zu dex file%s", is_host ? "Host" : "Plugin",
      artifact->path, artifact->class_count, classes(artifact->class_count), artifact->method_count,
      plural(artifact->method_count), artifact->parts.count, plural(artifact->parts.count));
  for (size_t i = 0; i < artifact->skipped.count; i++) {
    HR_PRINT_LINE(stdout, "        left out, as ART does not load it from there: %s",
                  artifact->skipped.items[i]);
  }
}

static void print_heading(const struct hr_dex_group *group) {
  const struct hr_dex_finding *finding = group->items->finding;
  char *subject = finding->is_name_collision   ? hr_text_format("R8's short names collide")
                  : group->package_length == 0 ? hr_text_format("the default package")
                                               : hr_text_format("%.*s", (int)group->package_length,
                                                                group->items->class_name);
  const struct hr_artifact *first = hr_earlier_artifact(finding),
                           *second = hr_later_artifact(finding);
  char *where = first == second ? hr_text_format("more than once in %s", first->path)
                                : hr_text_format("in both %s and %s", first->path, second->path);
  putchar('\n');
  HR_PRINT_LINE(stdout, "%s: %s: %zu %s %s", hr_level_name(group->level), subject,
                group->class_count, classes(group->class_count), where);
  free(subject);
  free(where);
}

static void print_example(const struct hr_dex_item *item) {
  char *detail = hr_finding_detail(item->finding);
  if (item->finding->kind == HR_KIND_MULTIDEX) {
    char *first = hr_class_location(item->finding->winner);
    char *later = hr_class_location(item->finding->shadowed);
    HR_PRINT_LINE(stdout, "      %s, in %s and %s%s%s", item->class_name, first, later,
                  *detail ? ": " : "", detail);
    free(first);
    free(later);
  } else {
    HR_PRINT_LINE(stdout, "      %s%s%s", item->class_name, *detail ? ": " : "", detail);
  }
  free(detail);
}

// Items of one kind, under one order.
static void print_section(const struct hr_dex_item *items, size_t count, bool lists_all) {
  const struct hr_dex_finding *worst = items->finding;
  enum hr_level level = hr_level_of(worst->kind);
  HR_PRINT_LINE(stdout, "    %s, %zu %s: %s", hr_level_name(level), count, classes(count),
                hr_kind_text(worst->kind)->title);
  size_t shown = lists_all ? count : level == HR_LEVEL_ERROR ? ERROR_EXAMPLES : OTHER_EXAMPLES;
  for (size_t i = 0; i < count; i++) {
    if (i < shown) print_example(&items[i]);
    if (items[i].finding->comparison.difference > worst->comparison.difference)
      worst = items[i].finding;
  }
  if (count > shown) printf("      and %zu more\n", count - shown);
  char *versions = hr_finding_versions(worst);
  HR_PRINT_LINE(stdout, "      %s", versions);
  free(versions);
}

static bool share_section(const struct hr_dex_finding *a, const struct hr_dex_finding *b) {
  return a->orders == b->orders && a->kind == b->kind && a->evidence.since == b->evidence.since;
}

static void print_order(const struct hr_dex_finding *finding) {
  const char *order = hr_order_name(finding->orders);
  if (hr_level_of(finding->kind) == HR_LEVEL_INFO) {
    printf("  With %s:\n", order);
  } else {
    HR_PRINT_LINE(stdout, "  With %s, %s wins:", order, finding->winner->artifact->path);
  }
}

static void print_group(const struct hr_dex_group *group, bool lists_all) {
  print_heading(group);
  for (size_t start = 0, end; start < group->count; start = end) {
    const struct hr_dex_finding *finding = group->items[start].finding;
    for (end = start; end < group->count && share_section(finding, group->items[end].finding);)
      end++;
    if (start == 0 || group->items[start - 1].finding->orders != finding->orders)
      print_order(finding);
    print_section(group->items + start, end - start, lists_all);
    const char *fix = hr_finding_fix(finding);
    if (end == group->count || strcmp(fix, hr_finding_fix(group->items[end].finding)) != 0) {
      printf("    Fix: %s\n", fix);
    }
  }
}

void hr_dexcheck_print_text(const struct hr_dex_report *report, bool lists_all) {
  for (size_t i = 0; i < report->artifact_count; i++) print_artifact(&report->artifacts[i], i == 0);
  for (size_t i = 0; i < report->groups.count; i++)
    print_group(&report->groups.items[i], lists_all);
  const size_t *count = report->by_level;
  if (report->items.count == 0) {
    printf("\nNo %s", report->accepted ? "new findings" : "class is defined twice");
  } else {
    printf("\n%zu error%s, %zu warning%s and %zu for information", count[HR_LEVEL_ERROR],
           plural(count[HR_LEVEL_ERROR]), count[HR_LEVEL_WARNING], plural(count[HR_LEVEL_WARNING]),
           count[HR_LEVEL_INFO]);
  }
  if (report->accepted) printf("; the baseline accepts %zu", report->accepted);
  puts(".");
}
