// The pictures of who waits for whom, and of a report's timeline.
#include <stdlib.h>
#include <string.h>

#include "cli/explain/page.h"

enum { WIDTH = 960, STEP = 40 };
enum {
  MOST_NODES = 24,
  NODE_LEFT = 150,
  NODE_WIDTH = 660,
  NODE_HEIGHT = 28,
  MOST_LABEL_BYTES = 76
};

typedef struct {
  size_t threads[MOST_NODES], count;
} selection;

static size_t row_of(const selection *shown, size_t thread) {
  size_t row = 0;
  while (row < shown->count && shown->threads[row] != thread) row++;
  return row;
}

// Adds a thread, and then the owners that it leads to.
static void select_chain(selection *shown, const hr_thread_dump *dump, int32_t thread) {
  while (thread != HR_WAIT_NONE && shown->count < MOST_NODES &&
         row_of(shown, (size_t)thread) == shown->count) {
    shown->threads[shown->count++] = (size_t)thread;
    thread = dump->nodes[thread].waits_for;
  }
}

// A cycle's arrows are on the left, and all others on the right.
static void draw_arrow(FILE *out, size_t from, size_t to, bool in_cycle) {
  int side = in_cycle ? -1 : 1, x = in_cycle ? NODE_LEFT : NODE_LEFT + NODE_WIDTH;
  int distance = abs((int)from - (int)to),
      reach = 40 + (distance < 9 ? distance : 9) * 14 + (to < from) * 24;
  int start = (int)from * STEP + STEP / 2 + 6, end = (int)to * STEP + STEP / 2 - 6;
  fprintf(out, "<path class=\"edge%s\" d=\"M%d %dC%d %d %d %d %d %d\"/>\n",
          in_cycle ? " cycle" : "", x, start, x + side * reach, start, x + side * reach, end, x,
          end);
}

void hr_page_draw_waits(FILE *out, const hr_thread_dump *dump) {
  static const char *const tags[] = {[HR_ROLE_FREE] = "holds the lock",
                                     [HR_ROLE_IN_CYCLE] = "in the cycle",
                                     [HR_ROLE_STUCK_BEHIND] = "stuck behind",
                                     [HR_ROLE_WAITING] = "waiting"};
  selection shown = {.count = 0};
  for (hr_wait_role role = HR_ROLE_IN_CYCLE; role <= HR_ROLE_WAITING; role++) {
    for (size_t i = 0; i < dump->threads.count; i++) {
      if (hr_thread_dump_role(dump, i) == role) select_chain(&shown, dump, (int32_t)i);
    }
  }
  if (shown.count == 0) return;
  fprintf(out,
          "<h2>Who waits for whom</h2>\n<figure><svg class=waits viewBox=\"0 0 %d %zu\" role=img "
          "aria-label=\"The wait graph\">\n",
          WIDTH, shown.count * STEP);
  for (size_t row = 0; row < shown.count; row++) {
    size_t thread = shown.threads[row], y = row * STEP + STEP / 2;
    hr_wait_role role = hr_thread_dump_role(dump, thread);
    char *label = hr_text_copy(hr_text_of(dump->threads.items[thread].name), MOST_LABEL_BYTES);
    fprintf(out, "<rect class=\"node%s\" x=%d y=%zu width=%d height=%d rx=5 /><text x=%d y=%zu>",
            role == HR_ROLE_IN_CYCLE ? " cycle" : "", NODE_LEFT, y - NODE_HEIGHT / 2, NODE_WIDTH,
            NODE_HEIGHT, NODE_LEFT + 10, y + 4);
    hr_page_text(out, "", label, "</text>");
    fprintf(out, "<text class=\"dim end\" x=%d y=%zu>%s</text>\n", NODE_LEFT + NODE_WIDTH - 10,
            y + 4, tags[role]);
    size_t owner = row_of(&shown, (size_t)dump->nodes[thread].waits_for);
    if (owner < shown.count) draw_arrow(out, row, owner, role == HR_ROLE_IN_CYCLE);
    free(label);
  }
  fprintf(
      out,
      "</svg><figcaption>An arrow points from a thread to the holder of the lock that it wants.%s"
      "</figcaption></figure>\n",
      shown.count == MOST_NODES ? " Only the first threads are drawn." : "");
}

enum { MOST_LANES = 12, LANE_STEP = 28, PLOT_LEFT = 150, PLOT_WIDTH = 690, TICKS = 4 };

typedef struct {
  const char *event;
  uint64_t bytes;
} lane;

static bool is(const hr_moment *moment, const char *event) {
  return strcmp(moment->event, event) == 0;
}

static size_t lane_of(const lane *lanes, size_t count, const hr_moment *moment) {
  size_t i = 0;
  while (i < count && !is(moment, lanes[i].event)) i++;
  return i;
}

static double x_of(const hr_moment *moment, double last) {
  return PLOT_LEFT + PLOT_WIDTH * (double)moment->milliseconds / last;
}

static void draw_pressure(FILE *out, const hr_moment *moments, size_t count, double last,
                          size_t height) {
  for (size_t i = 0; i < count; i++) {
    if (!is(&moments[i], "pressure")) continue;
    double start = x_of(&moments[i], last);
    while (i < count && !is(&moments[i], "calm")) i++;
    double end = i < count ? x_of(&moments[i], last) : PLOT_LEFT + PLOT_WIDTH;
    fprintf(out, "<rect class=pressure x=%.1f width=%.1f height=%zu />\n", start,
            end > start + 2 ? end - start : 2, height);
  }
}

void hr_page_draw_timeline(FILE *out, const hr_process *process) {
  const hr_moment *moments = process->timeline.items;
  size_t count = process->timeline.count, lane_count = 0;
  lane lanes[MOST_LANES];
  double last = 1;
  for (const hr_moment *moment = moments; moment < moments + count; moment++) {
    size_t i = lane_of(lanes, lane_count, moment);
    if (i == MOST_LANES) continue;
    if (i == lane_count) lanes[lane_count++] = (lane){moment->event, 0};
    lanes[i].bytes += moment->bytes;
    if ((double)moment->milliseconds > last) last = (double)moment->milliseconds;
  }
  size_t height = lane_count * LANE_STEP;
  fprintf(
      out,
      "<figure><svg class=timeline viewBox=\"0 0 %d %zu\" role=img aria-label=\"The timeline\">\n",
      WIDTH, height + 22);
  draw_pressure(out, moments, count, last, height);
  for (size_t i = 0; i < lane_count; i++) {
    size_t y = i * LANE_STEP + LANE_STEP / 2;
    fprintf(
        out,
        "<path class=axis d=\"M%d %zuh%d\"/><text class=end x=%d y=%zu>%s</text><text x=0 y=%zu>",
        PLOT_LEFT, y, PLOT_WIDTH, WIDTH - 20, y + 4, hr_text_size(lanes[i].bytes).text, y + 4);
    hr_page_text(out, "", hr_explain_event_label(lanes[i].event), "</text>\n");
  }
  for (const hr_moment *moment = moments; moment < moments + count; moment++) {
    size_t i = lane_of(lanes, lane_count, moment);
    if (i == lane_count) continue;
    fprintf(out, "<circle class=\"mark%s\" cx=%.1f cy=%zu r=6><title>%s</title></circle>\n",
            is(moment, "pressure") || is(moment, "refusal") ? " alarm" : "", x_of(moment, last),
            i * LANE_STEP + LANE_STEP / 2, hr_text_size(moment->bytes).text);
  }
  for (int tick = 0; tick <= TICKS; tick++) {
    fprintf(out, "<text class=dim text-anchor=middle x=%d y=%zu>%.4g s</text>\n",
            PLOT_LEFT + PLOT_WIDTH * tick / TICKS, height + 16, last * tick / TICKS / 1000);
  }
  fputs(
      "</svg><figcaption>Time since Headroom started. Pressure is shaded, and each row's total is "
      "on the right.</figcaption></figure>\n",
      out);
}
