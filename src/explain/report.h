// The fields of Headroom's own JSON reports, as docs/report.md describes them.
#pragma once

#include <jansson.h>

#include "explain/record.h"

// Adds the report that begins at `place` to the record, or refuses one of a later version.
void hr_report_read(hr_record *record, hr_place place, const json_t *report, bool cut_off);
