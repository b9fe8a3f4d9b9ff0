// An explanation, as one HTML page that needs no other file and runs no script.
#include "cli/explain/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"

enum { MOST_FAMILIES = 15, MOST_WAITS = 100 };

void hr_page_text(FILE *out, const char *before, const char *text, const char *after) {
  char *shown = NULL;
  size_t length = 0;
  FILE *buffer = hr_required(open_memstream(&shown, &length));
  hr_terminal_put(buffer, text); // control characters and direction overrides become visible
  fclose(buffer);
  fputs(before, out);
  for (const char *c = hr_required(shown); *c != '\0'; c++) {
    if (strchr("<>&\"'", *c) != NULL) {
      fprintf(out, "&#%d;", *c);
    } else {
      fputc(*c, out);
    }
  }
  fputs(after, out);
  free(shown);
}

static void print_evidence(FILE *out, const hr_finding *finding) {
  if (finding->evidence.count == 0) return;
  fprintf(out, "<h2>%s</h2>\n<div class=evidence>\n",
          finding->cause == HR_FAULT_NONE ? "Lines that only look like it" : "Evidence");
  for (size_t i = 0; i < finding->evidence.count; i++) {
    const hr_evidence *evidence = &finding->evidence.items[i];
    char *place = hr_explain_place(evidence->quote.place);
    hr_page_text(out, "<div class=dim>", place, "</div>");
    hr_page_text(out, "<pre>", evidence->quote.text, "</pre>\n");
    if (evidence->meaning) hr_page_text(out, "<p>", evidence->meaning, "</p>\n");
    free(place);
  }
  fputs("</div>\n", out);
}

static void print_advice(FILE *out, const hr_finding *finding) {
  if (finding->advice.count > 0) {
    fputs("<h2>What to do</h2>\n<ul>\n", out);
    for (size_t i = 0; i < finding->advice.count; i++)
      hr_page_text(out, "<li>", finding->advice.items[i], "</li>\n");
    fputs("</ul>\n", out);
  }
  if (finding->help_reason == NULL) return;
  fprintf(out, "<p class=note><b>%s</b> ", hr_explain_help_sentence(finding->help));
  hr_page_text(out, "", finding->help_reason, "</p>\n");
}

static void print_size_cell(FILE *out, uint64_t bytes) {
  fprintf(out, "<td class=number>%s", hr_text_size(bytes).text);
}

static void print_map(FILE *out, const hr_finding *finding) {
  const hr_address_space *space = &finding->process->map->space;
  char *summary = hr_explain_map_summary(finding->process);
  fprintf(out, "<h2>Address space</h2>\n<p>%s.</p>\n", summary);
  free(summary);
  hr_page_draw_map(out, finding->process);
  fputs("<div class=columns>\n<div><h3>Use by kind</h3><table>\n", out);
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    if (space->used[use] == 0) continue;
    fputs("<tr><td>", out);
    hr_page_swatch(out, hr_use_key(use));
    fprintf(out, " %s", hr_use_label(use));
    print_size_cell(out, space->used[use]);
  }
  fputs("</table></div>\n<div><h3>Largest free ranges</h3><table>\n", out);
  for (size_t i = 0; i < HR_LARGEST_FREE && space->largest_free[i].size > 0; i++) {
    fprintf(out, "<tr><td>0x%08" PRIx64, space->largest_free[i].start);
    print_size_cell(out, space->largest_free[i].size);
  }
  fputs("</table></div>\n", out);
  if (finding->gains.count > 0)
    fputs("<div><h3>What each rung could recover, at most</h3><table>\n", out);
  for (size_t i = 0; i < finding->gains.count; i++) {
    fprintf(out, "<tr><td>%s", finding->gains.items[i].label);
    print_size_cell(out, finding->gains.items[i].bytes);
  }
  fputs(finding->gains.count > 0 ? "</table></div>\n</div>\n" : "</div>\n", out);
}

static void print_waits(FILE *out, const hr_thread_dump *dump, hr_wait_role role) {
  size_t count = 0;
  for (size_t i = 0; i < dump->threads.count; i++) {
    if (hr_thread_dump_role(dump, i) != role) continue;
    if (count == 0) fprintf(out, "<h3>%s</h3>\n<ul>\n", hr_explain_role_label(role));
    if (count++ >= MOST_WAITS) continue;
    hr_page_text(out, "<li><q>", dump->threads.items[i].name, "</q> waits for ");
    hr_page_text(out, "<q>", hr_thread_dump_owner(dump, i)->name, "</q></li>\n");
  }
  if (count > MOST_WAITS) fprintf(out, "<li>and %zu more</li>\n", count - MOST_WAITS);
  if (count > 0) fputs("</ul>\n", out);
}

static void print_threads(FILE *out, const hr_thread_dump *dump) {
  hr_page_draw_waits(out, dump);
  for (hr_wait_role role = HR_ROLE_IN_CYCLE; role <= HR_ROLE_WAITING; role++)
    print_waits(out, dump, role);
  fprintf(out, "<h2>Families of the %s threads</h2>\n<table class=families>\n",
          hr_text_count(dump->total).text);
  for (size_t i = 0; i < dump->families.count && i < MOST_FAMILIES; i++) {
    const hr_dumped_family *family = &dump->families.items[i];
    hr_page_text(out, "<tr><td>", family->name, "<td class=number>");
    fprintf(out, "%s<td class=scale><div class=bar style=\"width:%.1f%%\"></div>\n",
            hr_text_count(family->threads).text,
            100.0 * (double)family->threads / (double)dump->total);
  }
  fputs("</table>\n", out);
  if (dump->families.count > MOST_FAMILIES) {
    fprintf(out, "<p class=dim>and %zu more families</p>\n", dump->families.count - MOST_FAMILIES);
  }
}

static void print_timeline(FILE *out, const hr_process *process) {
  fputs("<h2>What Headroom did</h2>\n", out);
  hr_page_draw_timeline(out, process);
  fputs("<details><summary>Every event</summary><table>\n", out);
  for (size_t i = 0; i < process->timeline.count; i++) {
    const hr_moment *moment = &process->timeline.items[i];
    fprintf(out, "<tr><td class=number>%.3f s", (double)moment->milliseconds / 1000);
    hr_page_text(out, "<td>", hr_explain_event_label(moment->event), "");
    print_size_cell(out, moment->bytes);
    hr_page_text(out, "<td>", moment->family ? moment->family : "", "\n");
  }
  fputs("</table></details>\n", out);
}

// `shown` is the process whose pictures are on the page already, or NULL.
static void print_finding(FILE *out, const hr_finding *finding, const hr_process *shown) {
  const hr_process *process = finding->process == shown ? NULL : finding->process;
  if (finding->partial) {
    hr_page_text(out, "<p class=\"note partial\">The input is partial: a dump in ",
                 finding->partial, " is cut off.</p>\n");
  }
  print_evidence(out, finding);
  print_advice(out, finding);
  if (process && process->map) print_map(out, finding);
  if (process && process->timeline.count > 0) print_timeline(out, process);
  if (process && process->dump.total > 0) print_threads(out, &process->dump);
}

void hr_explain_print_html(FILE *out, const hr_explanation *explanation) {
  const hr_finding *first = explanation->findings.items;
  fprintf(out,
          "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
          "'unsafe-inline'\">\n"
          "<meta name=viewport content=\"width=device-width\">\n"
          "<title>headroom explain: %s</title>\n<style>\n%s</style>\n<body>\n",
          hr_fault_key(first->cause), hr_page_style);
  hr_page_textures(out);
  fprintf(out, "<div class=dim>headroom explain: %s</div>\n", hr_fault_key(first->cause));
  hr_page_text(out, "<h1>", first->verdict, "</h1>\n");
  print_finding(out, first, NULL);
  if (explanation->findings.count > 1) fputs("<h2>Other failures in the input</h2>\n", out);
  for (size_t i = 1; i < explanation->findings.count; i++) {
    hr_page_text(out, "<details><summary>", first[i].verdict, "</summary>\n");
    print_finding(out, &first[i], first->process);
    fputs("</details>\n", out);
  }
  if (explanation->left_out > 0)
    fprintf(out, "<p class=dim>and %zu more</p>\n", explanation->left_out);
  fputs("</body>\n</html>\n", out);
}
