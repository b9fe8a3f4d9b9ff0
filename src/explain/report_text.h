// Finds Headroom's own reports in a text, whole or cut off.
#pragma once

#include "explain/record.h"

// Whether one begins a line of `head`.
bool hr_report_recognise(hr_text head);

// Reads the last report of each run of them in `text`, as far as it goes. Takes them out, all but
// their newlines, so that the `*length` bytes that are left can be read as a log. On failure
// record->error says why.
bool hr_report_take(hr_record *record, hr_place start, char *text, size_t *length);
