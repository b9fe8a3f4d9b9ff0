// What `headroom top` shows, apart from how the terminal is driven.
#pragma once

#include "cli/threads_look.h"
#include "cli/threads_text.h"

typedef enum {
  HR_BY_NAME,
  HR_BY_THREADS,
  HR_BY_STACK,
  HR_BY_USED,
  HR_BY_TREND,
  HR_TOP_ORDERS
} hr_top_order;

enum { HR_TOP_HISTORY = 10, HR_TOP_BAR_LINE = 2, HR_TOP_LEGEND_LINE = 3 };

// A family and its recent sizes.
typedef struct {
  const hr_thread_family *family;
  size_t samples;
  uint32_t counts[HR_TOP_HISTORY]; // newest first
} hr_top_row;

// Starts as all zeros, but for `pid` and `order`.
typedef struct {
  int pid;
  hr_top_order order;
  bool reversed;
  hr_look look;
  const hr_limits *limits; // or NULL
  hr_top_row *rows;        // one for each family
} hr_top;

// Takes the next snapshot. Returns 0, or an errno, and then keeps the last one.
int hr_top_sample(hr_top *top);
void hr_top_end(hr_top *top);

// The three parts of a frame, as lines of plain text. The table starts with its heading.
void hr_top_print_summary(FILE *out, const hr_top *top, int columns);
void hr_top_print_table(FILE *out, hr_top *top);
void hr_top_print_findings(FILE *out, const hr_top *top);

// The letter that stands for a kind of use in the bar.
char hr_top_letter(hr_use use);

// Runs on the terminal until the user quits, or for `frames` if that is not 0. Returns 0; or the
// errno that ended it; or ENOTTY if the terminal is of no known type.
int hr_top_run_screen(hr_top *top, int delay_ms, long frames);
