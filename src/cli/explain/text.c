// An explanation, for the terminal.
#include <stdlib.h>

#include "cli/explain/print.h"
#include "cli/print_line.h"

enum { MOST_ROWS = 10, MOST_QUOTED_BYTES = 320 };

static void print_rest(FILE *out, size_t count) {
  if (count > MOST_ROWS) HR_PRINT_LINE(out, "  and %s more", hr_text_count(count - MOST_ROWS).text);
}

static void print_evidence(FILE *out, const hr_finding *finding) {
  if (finding->evidence.count == 0) return;
  fputs(finding->cause == HR_FAULT_NONE ? "\nLines that only look like it\n" : "\nEvidence\n", out);
  for (size_t i = 0; i < finding->evidence.count; i++) {
    const hr_evidence *evidence = &finding->evidence.items[i];
    char *place = hr_explain_place(evidence->quote.place);
    char *text = hr_text_copy(hr_text_of(evidence->quote.text), MOST_QUOTED_BYTES);
    HR_PRINT_LINE(out, "  %s: %s", place, text);
    if (evidence->meaning) HR_PRINT_LINE(out, "      %s", evidence->meaning);
    free(place);
    free(text);
  }
}

static void print_advice(FILE *out, const hr_finding *finding) {
  if (finding->advice.count > 0) fputs("\nWhat to do\n", out);
  for (size_t i = 0; i < finding->advice.count; i++)
    HR_PRINT_LINE(out, "  - %s", finding->advice.items[i]);
  if (finding->help_reason == NULL) return;
  fputc('\n', out);
  HR_PRINT_LINE(out, "%s %s", hr_explain_help_sentence(finding->help), finding->help_reason);
}

static void print_map(FILE *out, const hr_finding *finding) {
  const hr_address_space *space = &finding->process->map->space;
  char *summary = hr_explain_map_summary(finding->process);
  fprintf(out, "\nAddress space: %s\n", summary);
  free(summary);
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    if (space->used[use] == 0) continue;
    fprintf(out, "  %-12s %10s %3.0f%%", hr_use_label(use), hr_text_size(space->used[use]).text,
            100.0 * (double)space->used[use] / (double)(space->total ? space->total : 1));
    if (use == HR_USE_STACKS && space->thread_stacks > 0) {
      fprintf(out, "  about %s threads", hr_text_count(space->thread_stacks).text);
    }
    fputc('\n', out);
  }
  fputs("  Largest free ranges:", out);
  for (size_t i = 0; i < HR_LARGEST_FREE && space->largest_free[i].size > 0; i++) {
    fprintf(out, "%s %s", i ? "," : "", hr_text_size(space->largest_free[i].size).text);
  }
  fputs(space->largest_free[0].size > 0 ? "\n" : " none\n", out);
  if (finding->gains.count > 0) fputs("\nWhat each rung could recover, at most\n", out);
  for (size_t i = 0; i < finding->gains.count; i++) {
    const hr_gain *gain = &finding->gains.items[i];
    fprintf(out, "  %10s  %s\n", hr_text_size(gain->bytes).text, gain->label);
  }
}

static void print_waits(FILE *out, const hr_thread_dump *dump, hr_wait_role role) {
  size_t count = 0;
  for (size_t i = 0; i < dump->threads.count; i++) {
    if (hr_thread_dump_role(dump, i) != role) continue;
    if (count == 0) fprintf(out, "\n%s\n", hr_explain_role_label(role));
    if (count++ >= MOST_ROWS) continue;
    HR_PRINT_LINE(out, "  \"%s\" waits for \"%s\"", dump->threads.items[i].name,
                  hr_thread_dump_owner(dump, i)->name);
  }
  print_rest(out, count);
}

static void print_threads(FILE *out, const hr_thread_dump *dump) {
  fprintf(out, "\nThreads: %s", hr_text_count(dump->total).text);
  if (dump->managed > 0 && dump->managed < dump->total)
    fprintf(out, ", of which %s are attached to ART", hr_text_count(dump->managed).text);
  fputc('\n', out);
  for (size_t i = 0; i < dump->families.count && i < MOST_ROWS; i++) {
    const hr_dumped_family *family = &dump->families.items[i];
    HR_PRINT_LINE(out, "  %6s  %s", hr_text_count(family->threads).text, family->name);
  }
  print_rest(out, dump->families.count);
  for (hr_wait_role role = HR_ROLE_IN_CYCLE; role <= HR_ROLE_WAITING; role++)
    print_waits(out, dump, role);
}

static void print_timeline(FILE *out, const hr_process *process) {
  size_t count = process->timeline.count, first = count > MOST_ROWS ? count - MOST_ROWS : 0;
  fputs(first > 0 ? "\nWhat Headroom did last\n" : "\nWhat Headroom did\n", out);
  for (const hr_moment *m = process->timeline.items + first; m < process->timeline.items + count;
       m++) {
    HR_PRINT_LINE(out, "  %9.3f s  %-20s %10s%s%s", (double)m->milliseconds / 1000,
                  hr_explain_event_label(m->event), hr_text_size(m->bytes).text,
                  m->family ? "  " : "", m->family ? m->family : "");
  }
}

void hr_explain_print_text(FILE *out, const hr_explanation *explanation) {
  const hr_finding *finding = explanation->findings.items;
  const hr_process *process = finding->process;
  HR_PRINT_LINE(out, "%s", finding->verdict);
  if (finding->partial)
    HR_PRINT_LINE(out, "The input is partial: a dump in %s is cut off.", finding->partial);
  print_evidence(out, finding);
  print_advice(out, finding);
  if (process && process->map) print_map(out, finding);
  if (process && process->dump.total > 0) print_threads(out, &process->dump);
  if (process && process->timeline.count > 0) print_timeline(out, process);

  if (explanation->findings.count > 1)
    fputs("\nOther failures in the input (choose one with --pid)\n", out);
  for (size_t i = 1; i < explanation->findings.count; i++) {
    const hr_finding *other = &explanation->findings.items[i];
    char *place =
        other->evidence.count > 0 ? hr_explain_place(other->evidence.items->quote.place) : NULL;
    HR_PRINT_LINE(out, "  %s%s%s", place ? place : "", place ? ": " : "", other->verdict);
    free(place);
  }
  if (explanation->left_out > 0)
    fprintf(out, "  and %s more\n", hr_text_count(explanation->left_out).text);
}
