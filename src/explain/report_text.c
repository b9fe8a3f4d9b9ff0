#include "explain/report_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "explain/report.h"

enum { DEEPEST = 64 };
static const char format_name[] = "\"headroom-report\"";

// What is left of a cut-off object: the text up to its last comma, with the brackets closed.
static json_t *load_cut_off(hr_text text) {
  char open[DEEPEST], closers[DEEPEST];
  size_t depth = 0, kept = 0, kept_depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.length && depth < DEEPEST; i++) {
    char c = text.at[i];
    if (in_string) {
      i += c == '\\';
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{' || c == '[') {
      open[depth++] = c == '{' ? '}' : ']';
    } else if ((c == '}' || c == ']') && (depth == 0 || --depth == 0)) {
      return NULL; // it is whole, and so wrong in some other way
    } else if (c == ',') {
      kept = i;
      for (kept_depth = 0; kept_depth < depth; kept_depth++)
        closers[kept_depth] = open[depth - 1 - kept_depth];
    }
  }
  char *mended = memcpy(hr_zeroed(kept + DEEPEST, 1), text.at, kept);
  memcpy(mended + kept, closers, kept_depth);
  json_t *report = json_loadb(mended, kept + kept_depth, 0, NULL);
  free(mended);
  return report;
}

// The opening brace of the next report, or NULL. A tool such as jq may have sorted its keys.
static const char *find_report(hr_text text) {
  const char *name;
  while (text.length > 0 &&
         (name = memmem(text.at, text.length, format_name, sizeof format_name - 1))) {
    size_t at = (size_t)(name - text.at), depth = 1;
    while (at > 0 && depth > 0) {
      at--;
      depth = depth + (text.at[at] == '}') - (text.at[at] == '{');
    }
    hr_text before = {text.at + at, (size_t)(name - text.at) - at};
    if (depth == 0 && hr_text_contains(before, "\"format\"")) return before.at;
    text = hr_text_from(text, (size_t)(name + 1 - text.at));
  }
  return NULL;
}

bool hr_report_recognise(hr_text head) {
  const char *at = find_report(head);
  if (at == NULL) return false;
  while (at > head.at && (hr_is_blank(at[-1]) || at[-1] == '>' || (at[-1] & 0x80)))
    at--; // or a BOM
  return at == head.at || at[-1] == '\n';
}

// A report on one line ends with it at the latest, even if it is cut off. `line_end` is kept from
// one call to the next, since many reports may share a line.
static const char *furthest_end(const char *report, const char *end, const char **line_end) {
  if (*line_end <= report) *line_end = memchr(report, '\n', (size_t)(end - report));
  if (*line_end == NULL) *line_end = end;
  return memchr(report, '"', (size_t)(*line_end - report)) ? *line_end : end;
}

static double pid_of(const json_t *report) {
  return json_number_value(json_object_get(report, "pid"));
}

bool hr_report_take(hr_record *record, hr_place start, char *text, size_t *length) {
  hr_place place = start, held_place = start;
  json_t *held = NULL;
  bool cut_off = false;
  const char *at = text, *end = text + *length, *line_end = text, *found;
  char *kept = text;
  while (!record->error && (found = find_report((hr_text){at, (size_t)(end - at)}))) {
    for (; at < found; at++) place.line += (*kept++ = *at) == '\n';
    json_error_t error;
    size_t most = (size_t)(furthest_end(found, end, &line_end) - found);
    json_t *report = json_loadb(found, most, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
    bool whole = report != NULL;
    if (!whole) report = load_cut_off((hr_text){found, most});
    if (report == NULL) {
      hr_record_refuse(
          record, hr_text_format("%s:%" PRIu64 ": the report is not valid JSON: %s", place.file,
                                 place.line + (uint64_t)error.line - 1, error.text));
    } else if (held && pid_of(held) != pid_of(report)) {
      hr_report_read(record, held_place, held, cut_off);
    }
    json_decref(held);
    held = report, held_place = place, cut_off = !whole;
    for (const char *past = found + (whole ? (size_t)error.position : most); at < past; at++) {
      if (*at != '\n') continue;
      *kept++ = '\n';
      place.line++;
    }
  }
  memmove(kept, at, (size_t)(end - at));
  *length -= (size_t)(at - kept);
  if (held != NULL) hr_report_read(record, held_place, held, cut_off);
  json_decref(held);
  return record->error == NULL;
}
