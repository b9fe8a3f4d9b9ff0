// One frame of `headroom top`, and the history behind its trends.
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/top.h"

enum { RECENT_EVENTS = 4 };

// Two families may have one name, if different code created them.
static int compare_identity(const void *a, const void *b) {
  const hr_thread_family *one = ((const hr_top_row *)a)->family,
                         *other = ((const hr_top_row *)b)->family;
  int order = strcmp(one->name, other->name);
  uint64_t start = one->origin ? one->origin->start.address ^ one->origin->site.address << 1 : 0;
  uint64_t other_start =
      other->origin ? other->origin->start.address ^ other->origin->site.address << 1 : 0;
  return order != 0 ? order : (start > other_start) - (start < other_start);
}

int hr_top_sample(hr_top *top) {
  hr_look look = {0};
  int error = hr_look_take(&look, top->pid);
  if (error) return error;
  size_t old_count = top->rows ? top->look.snapshot->family_count : 0;
  hr_top_row *rows = hr_zeroed(look.snapshot->family_count + 1, sizeof *rows);
  if (top->rows) qsort(top->rows, old_count, sizeof *rows, compare_identity);
  for (size_t i = 0; i < look.snapshot->family_count; i++) {
    hr_top_row *row = &rows[i];
    row->family = look.snapshot->families[i];
    row->counts[0] = row->family->count;
    row->samples = top->rows ? 2 : 1; // a new family has grown from nothing
    const hr_top_row *old =
        top->rows ? bsearch(row, top->rows, old_count, sizeof *row, compare_identity) : NULL;
    if (old == NULL) continue;
    memcpy(row->counts + 1, old->counts, sizeof row->counts - sizeof *row->counts);
    row->samples = old->samples + (old->samples < HR_TOP_HISTORY);
  }
  hr_top_end(top);
  top->look = look;
  top->rows = rows;
  top->limits = hr_limits_read(look.snapshot);
  return 0;
}

void hr_top_end(hr_top *top) {
  hr_look_end(&top->look);
  free(top->rows);
  top->rows = NULL;
}

char hr_top_letter(hr_use use) {
  static const char letters[HR_USE_KINDS] = {
      [HR_USE_STACKS] = 'S',   [HR_USE_JAVA_HEAP] = 'J', [HR_USE_NATIVE_HEAP] = 'N',
      [HR_USE_GRAPHICS] = 'G', [HR_USE_CODE] = 'C',      [HR_USE_WEBVIEW] = 'W',
      [HR_USE_ARENAS] = 'A',   [HR_USE_OTHER] = 'O'};
  return letters[use];
}

// What the process may map in all, or 0 if that is too large to draw.
static uint64_t capacity_of(const hr_top *top) {
  const hr_address_space *space = &top->look.snapshot->space;
  uint64_t capacity = hr_address_space_is_32_bit(space) ? space->total + space->free : HR_UNKNOWN;
  for (size_t i = 0; top->limits && i < top->limits->count; i++) {
    const hr_limit *limit = &top->limits->all[i];
    if (limit->id == HR_LIMIT_AS && limit->limit < capacity) capacity = limit->limit;
  }
  return capacity == HR_UNKNOWN ? 0 : capacity > space->total ? capacity : space->total;
}

static void print_bar(FILE *out, const hr_address_space *space, uint64_t whole, int cells) {
  int drawn = 0;
  uint64_t sum = 0;
  fputc('[', out);
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    sum += space->used[use];
    for (int end = (int)((double)sum / (double)whole * cells + 0.5); drawn < end; drawn++)
      fputc(hr_top_letter(use), out);
  }
  for (; drawn < cells; drawn++) fputc('.', out);
  fputs("]\n", out);
  const char *separator = "";
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    if (space->used[use] < whole / 200) continue;
    fprintf(out, "%s%c:%s %s", separator, hr_top_letter(use), hr_use_label(use),
            hr_text_size(space->used[use]).text);
    separator = "  ";
  }
  fputc('\n', out);
}

void hr_top_print_summary(FILE *out, const hr_top *top, int columns) {
  const hr_snapshot *snapshot = top->look.snapshot;
  const hr_address_space *space = &snapshot->space;
  hr_print_process(out, snapshot);
  if (snapshot->has_space) {
    uint64_t capacity = capacity_of(top);
    fprintf(out, "Addresses: %s", hr_text_size(space->total).text);
    if (capacity) fprintf(out, " of %s", hr_text_size(capacity).text);
    fprintf(out, " mapped, largest free range %s\n",
            hr_text_size(space->largest_free[0].size).text);
    print_bar(out, space, capacity ? capacity : space->total, columns - 2);
  }
  const hr_limit *binding = top->limits ? &top->limits->all[top->limits->binding] : NULL;
  if (binding && binding->threads_left != HR_UNKNOWN) {
    fprintf(out, "Room for %s more threads%s; %s binds\n",
            hr_text_count(binding->threads_left).text,
            snapshot->governed && binding->id <= HR_LIMIT_AS ? " before the next rung" : "",
            hr_limit_describe(binding->id)->name);
  }
  fputc('\n', out);
}

static int64_t change_of(const hr_top_row *row) {
  return (int64_t)row->counts[0] - row->counts[row->samples - 1];
}

static int64_t key_of(const hr_top_row *row, hr_top_order order) {
  switch (order) {
    case HR_BY_THREADS:
      return row->family->count;
    case HR_BY_STACK:
      return (int64_t)row->family->stack_reserved; // unknown comes last
    case HR_BY_USED:
      return (int64_t)row->family->stack_used;
    case HR_BY_TREND:
      return change_of(row);
    default:
      return 0;
  }
}

static int compare_rows(const void *a, const void *b, void *context) {
  const hr_top *top = context;
  int64_t one = key_of(a, top->order), other = key_of(b, top->order);
  int order = one != other ? (one < other) - (one > other) : compare_identity(a, b);
  return top->reversed ? -order : order;
}

static void print_trend(FILE *out, const hr_top_row *row) {
  static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const uint64_t top_level = sizeof levels / sizeof *levels - 1;
  uint32_t least = UINT32_MAX, most = 0;
  for (size_t i = 0; i < row->samples; i++) {
    if (row->counts[i] < least) least = row->counts[i];
    if (row->counts[i] > most) most = row->counts[i];
  }
  for (size_t i = HR_TOP_HISTORY; i-- > 0;) {
    bool is_drawn = i < row->samples && most > least;
    fputs(is_drawn ? levels[(row->counts[i] - least) * top_level / (most - least)] : " ", out);
  }
  fprintf(out, change_of(row) ? " %+6lld" : " %6lld", (long long)change_of(row));
}

void hr_top_print_table(FILE *out, hr_top *top) {
  const hr_snapshot *snapshot = top->look.snapshot;
  int width = hr_family_column_width(snapshot);
  qsort_r(top->rows, snapshot->family_count, sizeof *top->rows, compare_rows, top);
  hr_print_family_heading(out, width);
  fprintf(out, " %*s  DOING\n", HR_TOP_HISTORY + 7, "TREND");
  for (const hr_top_row *row = top->rows; row < top->rows + snapshot->family_count; row++) {
    hr_print_family_numbers(out, row->family, width);
    fputc(' ', out);
    print_trend(out, row);
    fputs("  ", out);
    hr_print_family_states(out, row->family);
    fputc('\n', out);
  }
}

void hr_top_print_findings(FILE *out, const hr_top *top) {
  hr_print_deadlocks(out, top->look.snapshot);
  hr_print_timeline(out, top->look.snapshot, RECENT_EVENTS);
  hr_print_leaks(out, top->look.snapshot);
  hr_print_locks(out, top->look.snapshot);
  hr_print_notes(out, top->look.snapshot);
}
