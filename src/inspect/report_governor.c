// The parts of the report that only a governed process has.
#include "inspect/governed.h"
#include "inspect/report.h"

static void write_place(hr_json_writer *json, const hr_code_place *place) {
  hr_json_put(json, "library:%s symbol:%s offset:%zx", place->library[0] ? place->library : NULL,
              place->symbol[0] ? place->symbol : NULL,
              place->library[0] ? place->offset : place->address);
}

static void write_creator(hr_json_writer *json, const hr_origin *origin) {
  hr_json_put(json, "creator:{");
  write_place(json, &origin->site);
  if (origin->java_stack) {
    hr_json_put(json, "java_stack:[");
    for (const char *line = origin->java_stack; *line;) line = hr_json_text_until(json, line, '\n');
    hr_json_put(json, "]");
  }
  hr_json_put(json, "start:{");
  write_place(json, &origin->start);
  hr_json_put(json, "} }");
}

void hr_report_origin(hr_json_writer *json, const hr_thread_family *family) {
  const hr_origin *origin = family->origin;
  write_creator(json, origin);
  hr_json_put(json, "shrunk:%u reclaimed:%zu", family->shrunk, family->reclaimed);
  if (origin->largest != family) return;
  hr_json_put(json, "created:%zu unjoined:%zu trims:%zu growth_per_minute:%d", origin->created,
              origin->unjoined, origin->trims, origin->growth_per_minute);
}

static void write_leak(hr_json_writer *json, const hr_origin *origin, const char *kind,
                       hr_word threads) {
  hr_json_put(json, "{ family:%s kind:%s threads:%zu", hr_origin_title(origin), kind, threads);
  write_creator(json, origin);
  hr_json_put(json, "}");
}

void hr_report_governor(hr_json_writer *json, const hr_snapshot *snapshot) {
  const hr_governed *governed = snapshot->governed;
  if (governed == NULL) {
    hr_json_number(json, "governor", HR_UNKNOWN);
    return;
  }
  hr_json_put(
      json, "governor:{ uptime_ms:%zu pressure:%i shrunk_threads:%zu reclaimed:%zu } timeline:[",
      governed->uptime_ms, governed->pressure, governed->shrunk_threads, governed->reclaimed);
  for (size_t i = 0; i < governed->event_count; i++) {
    const hr_timeline_event *event = &governed->events[i];
    const hr_origin *origin = hr_governed_origin(governed, event->origin);
    hr_json_put(json, "{ time_ms:%zu event:%s bytes:%zu count:%u family:%s }", event->time_ms,
                event->name, event->bytes, event->count, origin ? hr_origin_title(origin) : NULL);
  }

  hr_json_put(json, "] leaks:[");
  for (size_t i = 0; i < governed->origin_count; i++) {
    const hr_origin *origin = governed->origins[i];
    if (origin && origin->only_grows) write_leak(json, origin, "growing", origin->members);
    if (origin && origin->unjoined > 0) write_leak(json, origin, "unjoined", origin->unjoined);
  }
  hr_json_put(json, "]");
}
