// The files in a zip, as ordinary streams.
#pragma once

#include <stdio.h>

#include "explain/record.h"

// It must close `member`.
typedef void hr_member_reader(FILE *member, const char *name, bool in_bugreport, void *context);

// Calls `read` with each file in the zip. Refuses a zip that is damaged or past the limits.
// `head` is what was already read from `stream`.
void hr_unzip_each(hr_record *record, const char *file, FILE *stream, hr_text head,
                   hr_member_reader *read, void *context);
