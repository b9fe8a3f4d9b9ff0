// Findings in the order in which they are shown: a group for each library that two files share.
#pragma once

#include "dex/baseline.h"

struct hr_dex_item {
  const struct hr_dex_finding *finding;
  char *class_name;
  size_t library_length; // of the start of class_name
};

struct hr_dex_group {
  const struct hr_dex_item *items; // by loader order, then kind, then name
  size_t count, class_count;
  enum hr_level level;   // the worst
  size_t package_length; // how much of any class_name is the package that all are under
};

struct hr_dex_report {
  const struct hr_artifact *artifacts;
  size_t artifact_count;
  enum hr_order orders;
  HR_LIST(struct hr_dex_item) items;
  HR_LIST(struct hr_dex_group) groups; // the worst first
  size_t by_level[HR_LEVEL_COUNT], accepted;
};

// Fills in a report of which the first three fields are set. `findings` must outlive it.
void hr_dex_report_build(struct hr_dex_report *report, const struct hr_dex_findings *findings,
                         const struct hr_baseline *baseline);
void hr_dex_report_free(struct hr_dex_report *report);

// The two artifacts of a finding, as they were listed.
const struct hr_artifact *hr_earlier_artifact(const struct hr_dex_finding *finding);
const struct hr_artifact *hr_later_artifact(const struct hr_dex_finding *finding);
