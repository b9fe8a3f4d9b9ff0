// UTF-16 text, as PowerShell's `>` writes it.
#pragma once

#include <stdio.h>

#include "base/text.h"

// A stream of the same text in UTF-8. `head` is what was already read from `stream`, and starts
// with the byte-order mark. Closing the result leaves `stream` open.
FILE *hr_open_utf16(FILE *stream, hr_text head);

// That, if `stream` begins with the mark; otherwise `stream` itself.
FILE *hr_open_as_utf8(FILE *stream);
