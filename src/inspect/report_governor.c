// The parts of the report that only a governed process has.
#include "inspect/governed.h"
#include "inspect/report.h"

static void write_place(hr_json_writer *json, const hr_code_place *place) {
  hr_json_text(json, "library", place->library[0] ? place->library : NULL);
  hr_json_text(json, "symbol", place->symbol[0] ? place->symbol : NULL);
  hr_json_address(json, "offset", place->library[0] ? place->offset : place->address);
}

static void write_creator(hr_json_writer *json, const hr_origin *origin) {
  hr_json_open(json, "creator", '{');
  write_place(json, &origin->site);
  hr_json_open(json, "start", '{');
  write_place(json, &origin->start);
  hr_json_close(json, '}');
  if (origin->java_stack) {
    hr_json_open(json, "java_stack", '[');
    for (const char *line = origin->java_stack; *line;)
      line = hr_json_text_until(json, NULL, line, '\n');
    hr_json_close(json, ']');
  }
  hr_json_close(json, '}');
}

void hr_report_origin(hr_json_writer *json, const hr_thread_family *family) {
  const hr_origin *origin = family->origin;
  write_creator(json, origin);
  hr_json_number(json, "shrunk", family->shrunk);
  hr_json_number(json, "reclaimed", family->reclaimed);
  if (origin->largest != family) return;
  hr_json_number(json, "created", origin->created);
  hr_json_number(json, "unjoined", origin->unjoined);
  hr_json_number(json, "trims", origin->trims);
  hr_json_signed(json, "growth_per_minute", origin->growth_per_minute);
}

static void write_leak(hr_json_writer *json, const hr_origin *origin, const char *kind,
                       hr_word threads) {
  hr_json_open(json, NULL, '{');
  hr_json_text(json, "family", hr_origin_title(origin));
  hr_json_text(json, "kind", kind);
  hr_json_number(json, "threads", threads);
  write_creator(json, origin);
  hr_json_close(json, '}');
}

void hr_report_governor(hr_json_writer *json, const hr_snapshot *snapshot) {
  const hr_governed *governed = snapshot->governed;
  if (governed == NULL) {
    hr_json_text(json, "governor", NULL);
    return;
  }
  hr_json_open(json, "governor", '{');
  hr_json_number(json, "uptime_ms", governed->uptime_ms);
  hr_json_bool(json, "pressure", governed->pressure);
  hr_json_number(json, "shrunk_threads", governed->shrunk_threads);
  hr_json_number(json, "reclaimed", governed->reclaimed);
  hr_json_close(json, '}');

  hr_json_open(json, "timeline", '[');
  for (size_t i = 0; i < governed->event_count; i++) {
    const hr_timeline_event *event = &governed->events[i];
    const hr_origin *origin = hr_governed_origin(governed, event->origin);
    hr_json_open(json, NULL, '{');
    hr_json_number(json, "time_ms", event->time_ms);
    hr_json_text(json, "event", event->name);
    hr_json_number(json, "bytes", event->bytes);
    hr_json_number(json, "count", event->count);
    hr_json_text(json, "family", origin ? hr_origin_title(origin) : NULL);
    hr_json_close(json, '}');
  }
  hr_json_close(json, ']');

  hr_json_open(json, "leaks", '[');
  for (size_t i = 0; i < governed->origin_count; i++) {
    const hr_origin *origin = governed->origins[i];
    if (origin && origin->only_grows) write_leak(json, origin, "growing", origin->members);
    if (origin && origin->unjoined > 0) write_leak(json, origin, "unjoined", origin->unjoined);
  }
  hr_json_close(json, ']');
}
