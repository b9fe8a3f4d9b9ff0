// What the fuzzers of explain's readers share.
#pragma once

#include <locale.h>
#include <stdlib.h>

#include "cli/explain/print.h"

static inline void use_utf8(void) {
  static bool done;
  if (!done) setlocale(LC_CTYPE, "C.UTF-8");
  done = true;
}

// Takes what was read through the verdict and all three outputs, and frees it.
static inline void explain_and_free(hr_record *record) {
  static FILE *sink;
  if (sink == NULL) sink = fopen("/dev/null", "w");
  if (record->error == NULL) {
    hr_record_finish(record, 0);
    hr_explanation explanation = hr_explain(record, 0);
    if (explanation.findings.count == 0) abort();
    hr_explain_print_text(sink, &explanation);
    hr_explain_print_json(sink, &explanation);
    hr_explain_print_html(sink, &explanation);
    hr_explanation_free(&explanation);
  }
  hr_record_free(record);
}
