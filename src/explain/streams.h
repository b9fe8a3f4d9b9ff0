// Zip members and UTF-16 text, as ordinary streams. `head` is what was already read from `stream`.
#pragma once

#include <stdio.h>

#include "explain/record.h"

// A stream of the same text in UTF-8. `head` starts with the byte-order mark.
// Closing it leaves `stream` open.
FILE *hr_open_utf16(FILE *stream, hr_text head);

// It must close `member`.
typedef void hr_member_reader(FILE *member, const char *name, bool in_bugreport, void *context);

// Calls `read` with each file in the zip. Refuses a zip that is damaged or past the limits.
void hr_unzip_each(hr_record *record, const char *file, FILE *stream, hr_text head,
                   hr_member_reader *read, void *context);
