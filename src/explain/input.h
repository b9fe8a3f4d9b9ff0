// Tells what kind of file each input is, by its content, and streams it to its reader.
#pragma once

#include <stdio.h>

#include "explain/record.h"

// Reads the file at `path`, or standard input for "-". On failure record->error says why.
bool hr_input_read_path(hr_record *record, const char *path);

// The same for an open stream, which is shown as `name`.
bool hr_input_read_stream(hr_record *record, FILE *stream, const char *name);
