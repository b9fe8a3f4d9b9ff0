// The forms in which `headroom dexcheck` prints its report, on standard output.
#pragma once

#include "dex/report.h"

// A few examples of each kind in each group, or every finding with `lists_all`.
void hr_dexcheck_print_text(const struct hr_dex_report *report, bool lists_all);
void hr_dexcheck_print_json(const struct hr_dex_report *report);
void hr_dexcheck_print_sarif(const struct hr_dex_report *report);
