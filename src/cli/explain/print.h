// The three forms of an explanation, and the wording that they share.
#pragma once

#include <stdio.h>

#include "explain/finding.h"

void hr_explain_print_text(FILE *out, const hr_explanation *explanation);
void hr_explain_print_json(FILE *out, const hr_explanation *explanation);
void hr_explain_print_html(FILE *out, const hr_explanation *explanation);

// "Headroom would help.", or the like.
const char *hr_explain_help_sentence(hr_help help);

// The addresses that the process may use: its limit or its ceiling. 0 where they are all but
// endless.
uint64_t hr_explain_capacity(const hr_process *process);

// "1,303 MB of 4,096 MB mapped, in 1,915 mappings", as a new string.
char *hr_explain_map_summary(const hr_process *process);

// "file:12", as a new string.
char *hr_explain_place(hr_place place);

// What an event of a report's timeline means.
const char *hr_explain_event_label(const char *event);

// The heading for threads in a role other than HR_ROLE_FREE.
const char *hr_explain_role_label(hr_wait_role role);
