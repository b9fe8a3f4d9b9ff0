// `headroom top` on a terminal: drawing, keys and resizing.
#include <curses.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "cli/top.h"
#include "os/lock.h"
#include "os/sys.h"

enum { ESCAPE_DELAY_MS = 50 };

typedef struct {
  hr_top *top;
  int first_row, page; // scrolling, in rows of the table
} screen;

typedef struct {
  char *text;
  size_t size;
  FILE *out;
} part;

static FILE *open_part(part *lines) {
  lines->out = hr_required(open_memstream(&lines->text, &lines->size));
  return lines->out;
}

// Returns the number of lines.
static int close_part(part *lines) {
  fclose(lines->out);
  int count = 0;
  for (const char *at = lines->text; (at = strchr(at, '\n')) != NULL; at++) count++;
  return count;
}

static attr_t colour_of(char letter) {
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    if (hr_top_letter(use) == letter) return has_colors() ? (attr_t)COLOR_PAIR(use + 1) : A_REVERSE;
  }
  return A_NORMAL;
}

// Draws one line, cut at the screen's edge, and returns the next. In the bar every letter has its
// kind's colour, and in the legend those before a colon.
static const char *draw_line(int y, const char *line, bool in_summary) {
  size_t left = strcspn(line, "\n");
  const char *next = line + left + 1;
  move(y, 0);
  for (int x = 0; left > 0;) {
    wchar_t c = 0;
    size_t length = mbrtowc(&c, line, left, &(mbstate_t){0});
    if (length > left || (x += wcwidth(c)) > COLS) break;
    bool is_key =
        in_summary && (y == HR_TOP_BAR_LINE || (y == HR_TOP_LEGEND_LINE && line[1] == ':'));
    attr_t colour = is_key ? colour_of(*line) : A_NORMAL;
    attron(colour);
    addnstr(line, (int)length);
    attroff(colour);
    line += length;
    left -= length;
  }
  return next;
}

static void draw_heading(int y, const char *line, hr_top_order order) {
  static const char *const columns[HR_TOP_ORDERS] = {"FAMILY", "THREADS", "STACK", "USED", "TREND"};
  draw_line(y, line, false);
  mvchgat(y, 0, -1, A_REVERSE, 0, NULL);
  int x = (int)(strstr(line, columns[order]) - line);
  if (x < COLS) mvchgat(y, x, (int)strlen(columns[order]), A_BOLD | A_UNDERLINE, 0, NULL);
}

static int clamp(int value, int least, int most) {
  return value > most ? (most > least ? most : least) : value < least ? least : value;
}

// The findings get up to half of what the summary leaves, or more if the table is short.
static void draw(screen *view) {
  part summary, table, findings;
  hr_top_print_summary(open_part(&summary), view->top, COLS);
  hr_top_print_table(open_part(&table), view->top);
  hr_top_print_findings(open_part(&findings), view->top);
  int summary_lines = close_part(&summary), rows = close_part(&table) - 1;
  int finding_lines = close_part(&findings), bottom = LINES - 1, room = bottom - summary_lines - 1;
  view->page = clamp(rows, 1, room - clamp(finding_lines, 0, room / 2));
  view->first_row = clamp(view->first_row, 0, rows - view->page);

  erase();
  int y = 0;
  for (const char *line = summary.text; *line && y < bottom; y++)
    line = draw_line(y, line, view->top->look.snapshot->has_space);
  if (y < bottom) draw_heading(y++, table.text, view->top->order);
  const char *row = table.text;
  for (int skipped = 0; skipped <= view->first_row; skipped++) row = strchr(row, '\n') + 1;
  for (int end = y + view->page; *row && y < end && y < bottom; y++) row = draw_line(y, row, false);
  for (const char *line = findings.text; *line && y < bottom; y++) {
    bool is_title = *line != ' ';
    line = draw_line(y, line, false);
    if (is_title) mvchgat(y, 0, -1, A_BOLD, 0, NULL);
  }
  draw_line(bottom, "q quit   < > sort column   R reverse   arrows scroll   space refresh\n",
            false);
  mvchgat(bottom, 0, -1, A_DIM, 0, NULL);
  refresh();
  free(summary.text);
  free(table.text);
  free(findings.text);
}

static void take_key(screen *view, int key) {
  hr_top *top = view->top;
  switch (key) {
    case '<':
    case KEY_LEFT:
      if (top->order > 0) top->order--;
      break;
    case '>':
    case KEY_RIGHT:
      if (top->order + 1 < HR_TOP_ORDERS) top->order++;
      break;
    case 'N':
      top->order = HR_BY_NAME;
      break;
    case 'P':
      top->order = HR_BY_THREADS;
      break;
    case 'M':
      top->order = HR_BY_STACK;
      break;
    case 'T':
      top->order = HR_BY_TREND;
      break;
    case 'R':
      top->reversed = !top->reversed;
      break;
    case KEY_UP:
      view->first_row--;
      break;
    case KEY_DOWN:
      view->first_row++;
      break;
    case KEY_PPAGE:
      view->first_row -= view->page;
      break;
    case KEY_NPAGE:
      view->first_row += view->page;
      break;
    case KEY_HOME:
      view->first_row = 0;
      break;
    case KEY_END:
      view->first_row = INT32_MAX;
      break;
    default:
      break; // KEY_RESIZE too: the next draw has the new size
  }
}

// Redraws on each key until the delay is over. False if the user quits.
static bool show_frame(screen *view, int delay_ms) {
  uint64_t end = hr_sys_now() + (uint64_t)delay_ms * HR_MILLISECOND;
  for (;;) {
    draw(view);
    uint64_t now = hr_sys_now();
    timeout(now < end ? (int)((end - now) / HR_MILLISECOND) : 0);
    errno = 0;
    int key = getch();
    if (key == 'q' || key == 'Q' || (key == ERR && errno == EIO)) return false; // or a hang-up
    if (key == ERR || key == ' ' || key == '\n') return true;
    take_key(view, key);
  }
}

static void set_colours(void) {
  static const short colours[HR_USE_KINDS] = {
      [HR_USE_STACKS] = COLOR_YELLOW,    [HR_USE_JAVA_HEAP] = COLOR_GREEN,
      [HR_USE_NATIVE_HEAP] = COLOR_CYAN, [HR_USE_GRAPHICS] = COLOR_RED,
      [HR_USE_CODE] = COLOR_MAGENTA,     [HR_USE_WEBVIEW] = COLOR_GREEN,
      [HR_USE_ARENAS] = COLOR_BLUE,      [HR_USE_OTHER] = COLOR_WHITE};
  start_color();
  use_default_colors();
  for (hr_use use = 0; use < HR_USE_KINDS; use++)
    init_pair((short)(use + 1), COLOR_BLACK, colours[use]);
}

int hr_top_run_screen(hr_top *top, int delay_ms, long frames) {
  SCREEN *terminal = newterm(NULL, stdout, stdin);
  if (terminal == NULL) return ENOTTY;
  cbreak();
  noecho();
  keypad(stdscr, true);
  set_escdelay(ESCAPE_DELAY_MS);
  curs_set(0);
  set_colours();
  screen view = {.top = top};
  int error = 0;
  while (!error && show_frame(&view, delay_ms) && --frames != 0) error = hr_top_sample(top);
  endwin();
  delscreen(terminal);
  return error;
}
