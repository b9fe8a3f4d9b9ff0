// Android's protobuf tombstones (tombstone.proto, from Android 12).
#pragma once

#include "explain/record.h"

// Whether a file that starts with `head` is one.
bool hr_tombstone_recognise(hr_text head);

// Reads it into the record, as far as it goes. `file` is from hr_record_add_file().
void hr_tombstone_read(hr_record *record, const char *file, hr_text bytes);
