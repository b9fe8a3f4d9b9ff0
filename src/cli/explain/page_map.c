// The picture of an address space: rows of addresses, in which the holes are left empty.
#include <inttypes.h>

#include "cli/explain/page.h"

enum {
  WIDTH = 960,
  LABEL = 110,
  COLUMNS = WIDTH - LABEL - 1,
  ROWS = 8,
  ROW_HEIGHT = 26,
  ROW_STEP = 32
};
enum { FREE = HR_USE_KINDS, SKIPPED, CELL_KINDS, CELLS = ROWS * COLUMNS };

void hr_page_textures(FILE *out) {
  static const char *const looks[HR_USE_KINDS][2] = {
      [HR_USE_STACKS] = {"#e69f00", ""},
      [HR_USE_JAVA_HEAP] = {"#56b4e9", "M0 8L8 0"},
      [HR_USE_NATIVE_HEAP] = {"#009e73", "M0 4H8"},
      [HR_USE_GRAPHICS] = {"#f0e442", "M0 4H8M4 0V8"},
      [HR_USE_CODE] = {"#0072b2", ""},
      [HR_USE_WEBVIEW] = {"#cc79a7", "M0 0L8 8"},
      [HR_USE_ARENAS] = {"#d55e00", "M0 0L8 8M0 8L8 0"},
      [HR_USE_OTHER] = {"#999999", "M3 4H5"},
  };
  fputs("<svg width=0 height=0 style=\"position:absolute\" aria-hidden=true><defs>\n", out);
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    fprintf(out,
            "<pattern id=%s width=8 height=8 patternUnits=userSpaceOnUse><rect width=8 height=8 "
            "fill=\"%s\"/><path d=\"%s\" stroke=\"#000\" stroke-opacity=\".5\"/></pattern>\n",
            hr_use_key(use), looks[use][0], looks[use][1]);
  }
  fputs(
      "<marker id=arrow viewBox=\"0 0 10 10\" refX=9 refY=5 markerWidth=10 markerHeight=10 "
      "markerUnits=userSpaceOnUse orient=auto><path d=\"M0 0L10 5L0 "
      "10z\"/></marker>\n</defs></svg>\n",
      out);
}

void hr_page_swatch(FILE *out, const char *key) {
  fprintf(out,
          "<svg class=swatch aria-hidden=true><rect width=22 height=14 fill=\"url(#%s)\"/></svg>",
          key);
}

static void draw_block(FILE *out, double x, size_t y, double width, hr_use use) {
  fprintf(out,
          "<rect x=%.1f y=%zu width=%.1f height=%d fill=\"url(#%s)\"><title>%s</title></rect>\n", x,
          y, width, ROW_HEIGHT, hr_use_key(use), hr_use_label(use));
}

static void draw_track(FILE *out, int x, size_t y, int width) {
  fprintf(out, "<rect class=track x=%d y=%zu width=%d height=%d />\n", x, y, width, ROW_HEIGHT);
}

// Each cell of the picture shows the kind that has most of its bytes. Ranges arrive in order.
typedef struct {
  double cell_bytes, position; // the position is in cells
  double shares[CELL_KINDS];
  size_t filled;
  unsigned char cells[CELLS];
  uint64_t row_addresses[ROWS];
} canvas;

static void paint(canvas *c, uint64_t address, double bytes, unsigned kind) {
  double start = c->position, end = start + bytes / c->cell_bytes;
  while (c->filled < CELLS && c->position < end) {
    if (c->filled % COLUMNS == 0 && c->position == (double)c->filled) {
      double offset = kind == SKIPPED ? 0 : (c->position - start) * c->cell_bytes;
      c->row_addresses[c->filled / COLUMNS] = address + (offset < 0x1p63 ? (uint64_t)offset : 0);
    }
    double edge = (double)(c->filled + 1), reached = end < edge ? end : edge;
    c->shares[kind] += reached - c->position;
    c->position = reached;
    if (reached < edge) break;
    unsigned most = 0;
    for (unsigned k = 1; k < CELL_KINDS; k++) most = c->shares[k] > c->shares[most] ? k : most;
    for (unsigned k = 0; k < CELL_KINDS; k++) c->shares[k] = 0;
    c->cells[c->filled++] = (unsigned char)most;
  }
}

// A 64-bit space is nearly all holes, so there a hole longer than `longest_hole` is cut short.
static double walk(const hr_map *map, double longest_hole, uint64_t end, canvas *c) {
  double length = 0;
  uint64_t at = 0;
  for (size_t i = 0; i <= map->ranges.count; i++) {
    hr_used_range next =
        i < map->ranges.count ? map->ranges.items[i] : (hr_used_range){{end, 0}, 0};
    if (next.range.start >= map->space.ceiling && next.range.size > 0) continue;
    double hole = next.range.start > at ? (double)(next.range.start - at) : 0;
    double drawn = hole > longest_hole ? longest_hole : hole;
    if (c) paint(c, at, drawn, hole > longest_hole ? SKIPPED : FREE);
    if (c) paint(c, next.range.start, (double)next.range.size, next.use);
    length += drawn + (double)next.range.size;
    at = next.range.start + next.range.size;
  }
  return length;
}

static void draw_rows(FILE *out, const canvas *c) {
  enum { PAGE_MASK = 0xfff };
  for (size_t row = 0; row < ROWS; row++) {
    const unsigned char *cells = c->cells + row * COLUMNS;
    size_t y = 1 + row * ROW_STEP;
    fprintf(out, "<text class=\"dim end\" x=%d y=%zu>0x%08" PRIx64 "</text>\n", LABEL - 8, y + 17,
            (c->row_addresses[row] + PAGE_MASK / 2) & ~(uint64_t)PAGE_MASK);
    for (size_t start = 0, end = 0; start < COLUMNS; start = end) {
      while (end < COLUMNS && cells[end] == cells[start]) end++;
      if (cells[start] < FREE)
        draw_block(out, (double)(LABEL + start), y, (double)(end - start), cells[start]);
      if (cells[start] == SKIPPED && end - start > 16) {
        fprintf(out, "<text x=%zu y=%zu>//</text>\n", LABEL + (start + end) / 2 - 4, y + 17);
      }
    }
    draw_track(out, LABEL, y, COLUMNS);
  }
}

// A report has totals and no addresses.
static void draw_totals(FILE *out, const hr_process *process) {
  const hr_address_space *space = &process->map->space;
  double whole = (double)hr_explain_capacity(process), sum = 0, x = 1;
  for (hr_use use = 0; use < HR_USE_KINDS; use++) sum += (double)space->used[use];
  if (whole < sum) whole = sum;
  fprintf(out,
          "<figure><svg class=map viewBox=\"0 0 %d %d\" role=img aria-label=\"Use by kind\">\n",
          WIDTH, ROW_STEP);
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    if (space->used[use] == 0) continue;
    double width = (WIDTH - 2) * (double)space->used[use] / whole;
    draw_block(out, x, 1, width, use);
    x += width;
  }
  draw_track(out, 1, 1, WIDTH - 2);
  fputs("</svg><figcaption>Totals by kind. What is left empty is free.</figcaption></figure>\n",
        out);
}

void hr_page_draw_map(FILE *out, const hr_process *process) {
  enum { HOLE_SHARE = 64 };
  const hr_map *map = process->map;
  if (map->ranges.count == 0) {
    draw_totals(out, process);
    return;
  }
  bool to_scale = hr_address_space_is_32_bit(&map->space) && !map->space.cut_off;
  double longest_hole = to_scale ? (double)UINT32_MAX : (double)map->space.total / HOLE_SHARE;
  const uint64_t gigabyte = 1 << 30;
  uint64_t end = to_scale ? (map->space.ceiling + gigabyte - 1) / gigabyte * gigabyte : 0;
  canvas c = {.cell_bytes = walk(map, longest_hole, end, NULL) / CELLS};
  if (c.cell_bytes <= 0) return;
  walk(map, longest_hole, end, &c);
  while (c.filled < CELLS) c.cells[c.filled++] = FREE;
  fprintf(
      out,
      "<figure><svg class=map viewBox=\"0 0 %d %d\" role=img aria-label=\"The address space\">\n",
      WIDTH, ROWS * ROW_STEP);
  draw_rows(out, &c);
  fprintf(out,
          "</svg><figcaption>Addresses run left to right, row by row, and holes are left empty.%s "
          "Anything under about %s is too small to see.</figcaption></figure>\n",
          to_scale ? "" : " Those marked // are drawn shorter than they are.",
          hr_text_size((uint64_t)(c.cell_bytes / 2)).text);
}
