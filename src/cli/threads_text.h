// A snapshot's threads, for people.
#pragma once

#include <stdio.h>

#include "inspect/governed.h"

// Each writes whole lines, with users' text made safe, and nothing if there is nothing to say.
void hr_print_process(FILE *out, const hr_snapshot *snapshot);
void hr_print_deadlocks(FILE *out, const hr_snapshot *snapshot);
void hr_print_leaks(FILE *out, const hr_snapshot *snapshot);
void hr_print_timeline(FILE *out, const hr_snapshot *snapshot, size_t most);
void hr_print_notes(FILE *out, const hr_snapshot *snapshot);
void hr_print_locks(FILE *out, const hr_snapshot *snapshot);
void hr_print_origin(FILE *out, const hr_thread_family *family);
void hr_print_thread(FILE *out, const hr_snapshot *snapshot, const hr_thread_view *thread);

// The family table's pieces, without a newline: the first four columns, and what the members do.
int hr_family_column_width(const hr_snapshot *snapshot);
void hr_print_family_heading(FILE *out, int width);
void hr_print_family_numbers(FILE *out, const hr_thread_family *family, int width);
void hr_print_family_states(FILE *out, const hr_thread_family *family);
