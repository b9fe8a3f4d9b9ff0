// What a finding says: its names, what is wrong, where that shows, and the fix.
#pragma once

#include "dex/check.h"

struct hr_kind_text {
  const char *id;    // stable, for JSON, SARIF and baselines
  const char *title; // what holds for each class of this kind
};

// What each version of Android does.
struct hr_consequence {
  const char *aborts, *stale, *otherwise; // the first two name versions; any may be NULL
};

const struct hr_kind_text *hr_kind_text(enum hr_kind kind);
const char *hr_level_name(enum hr_level level);
const char *hr_order_name(enum hr_order order);
enum hr_order hr_order_named(const char *name); // 0 for an unknown name
const char *hr_route_name(enum hr_route route);
const char *hr_difference_name(enum hr_difference difference);

struct hr_consequence hr_finding_consequence(const struct hr_dex_finding *finding);
const char *hr_finding_fix(const struct hr_dex_finding *finding);

// These are for free().

// The duplicated class, by the source's name if a mapping has that.
char *hr_finding_class(const struct hr_dex_finding *finding);

// The method at one step of a call.
char *hr_step_name(const struct hr_evidence *evidence, size_t step);

// The call or the member that shows it; empty if the kind says all.
char *hr_finding_detail(const struct hr_dex_finding *finding);

// The consequence as a sentence or two.
char *hr_finding_versions(const struct hr_dex_finding *finding);

// All but the fix, for reading on its own.
char *hr_finding_message(const struct hr_dex_finding *finding);
