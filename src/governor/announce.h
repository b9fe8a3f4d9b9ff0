// What the governor tells the user: one line when it first acts, and one for each reason why it
// could not.
#pragma once

#include "governor/planner.h"

typedef struct {
  char text[320];
} hr_line;

// For a process whose standard error nobody reads.
extern hr_line hr_latest_line;

// These compose a line under the lock, unless it has been said before.
void hr_announce_rescue(const hr_request *request, hr_line *line);
void hr_announce_refusal(const hr_request *request, hr_line *line);

// Composes and says a line. The lock is not held.
void hr_announce_now(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Says the line, if there is one. The lock is not held.
void hr_announce(const hr_line *line);
