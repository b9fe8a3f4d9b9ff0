#include "dex/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "dex/wording.h"

#define WILDCARD "*"

static bool is_well_formed(const json_t *entry) {
  static const char *const texts[] = {"level", "kind", "file", "winner_file"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    const json_t *value = json_object_get(entry, texts[i]);
    if (value && !json_is_string(value)) return false;
  }
  const json_t *orders = json_object_get(entry, "orders");
  return json_is_string(json_object_get(entry, "class")) && (!orders || json_is_array(orders));
}

static uint64_t key_of(const char *class, size_t length, const char *file) {
  return hr_hash_mix(hr_hash_bytes(class, length), hr_hash_text(file));
}

// A pattern is filed under the package before its first wildcard, and under no file if that has
// one.
static uint64_t key_of_entry(const json_t *entry) {
  const char *class = json_string_value(json_object_get(entry, "class"));
  const char *path = json_string_value(json_object_get(entry, "file"));
  const char *file = path ? basename(path) : WILDCARD;
  size_t length = strcspn(class, WILDCARD);
  if (class[length] != '\0') {
    while (length > 0 && class[length - 1] != '.') length--;
  }
  return key_of(class, length, strstr(file, WILDCARD) ? WILDCARD : file);
}

char *hr_baseline_parse(struct hr_baseline *baseline, const char *text) {
  json_error_t error;
  baseline->document = json_loads(text, 0, &error);
  if (baseline->document == NULL) {
    return hr_text_format("line %d is not JSON: %s", error.line, error.text);
  }
  const json_t *findings = json_object_get(baseline->document, "findings");
  if (!json_is_array(findings)) return hr_text_format("it has no findings[], as --json prints");
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *entry = json_array_get(findings, i);
    if (!is_well_formed(entry)) {
      return hr_text_format("findings[%zu] has no \"class\", or a field of the wrong type", i);
    }
    hr_index_add(&baseline->positions, key_of_entry(entry), (uint32_t)i);
  }
  return NULL;
}

void hr_baseline_free(struct hr_baseline *baseline) {
  json_decref(baseline->document);
  hr_index_clear(&baseline->positions);
}

// Only WILDCARD is special, unlike in fnmatch: file names such as "app[1].apk" are common.
static bool fits(const char *pattern, const char *text) {
  size_t length = strcspn(pattern, WILDCARD);
  if (pattern[length] == '\0') return strcmp(pattern, text) == 0;
  if (strncmp(pattern, text, length) != 0) return false;
  for (;;) {
    text += length;
    pattern += length + 1;
    length = strcspn(pattern, WILDCARD);
    size_t left = strlen(text);
    if (pattern[length] == '\0')
      return length <= left && strcmp(pattern, text + left - length) == 0;
    text = memmem(text, left, pattern, length);
    if (text == NULL) return false;
  }
}

// For free(). A report has a path as valid UTF-8, so that is the form to compare.
static char *file_name_of(const struct hr_class *class) {
  return hr_text_copy(hr_text_of(basename(class->artifact->path)), SIZE_MAX);
}

static bool agrees_in_file(const json_t *entry, const char *key, const struct hr_class *class) {
  const char *pattern = json_string_value(json_object_get(entry, key));
  if (pattern == NULL) return true;
  char *name = file_name_of(class);
  bool agrees = fits(basename(pattern), name);
  free(name);
  return agrees;
}

static bool agrees_in_word(const json_t *entry, const char *key, const char *word) {
  const char *given = json_string_value(json_object_get(entry, key));
  return given == NULL || strcasecmp(given, word) == 0;
}

static bool agrees_in_order(const json_t *entry, enum hr_order orders) {
  const json_t *names = json_object_get(entry, "orders");
  for (size_t i = 0; i < json_array_size(names); i++) {
    const char *name = json_string_value(json_array_get(names, i));
    if (name && (hr_order_named(name) & orders)) return true;
  }
  return names == NULL;
}

static bool accepts(const struct hr_baseline *baseline, uint64_t key,
                    const struct hr_dex_finding *finding, const char *class_name) {
  const json_t *entries = json_object_get(baseline->document, "findings");
  HR_INDEX_EACH(position, &baseline->positions, key) {
    const json_t *entry = json_array_get(entries, position->value);
    if (fits(json_string_value(json_object_get(entry, "class")), class_name) &&
        agrees_in_order(entry, finding->orders) &&
        agrees_in_word(entry, "level", hr_level_name(hr_level_of(finding->kind))) &&
        agrees_in_word(entry, "kind", hr_kind_text(finding->kind)->id) &&
        agrees_in_file(entry, "file", finding->shadowed) &&
        agrees_in_file(entry, "winner_file", finding->winner)) {
      return true;
    }
  }
  return false;
}

bool hr_baseline_accepts(const struct hr_baseline *baseline, const struct hr_dex_finding *finding,
                         const char *class_name) {
  if (baseline->document == NULL) return false;
  char *file = file_name_of(finding->shadowed);
  size_t whole = strlen(class_name);
  bool accepted = false;
  for (size_t length = 0; !accepted && length <= whole; length++) {
    if (length != 0 && length != whole && class_name[length - 1] != '.') continue;
    accepted = accepts(baseline, key_of(class_name, length, file), finding, class_name) ||
               accepts(baseline, key_of(class_name, length, WILDCARD), finding, class_name);
  }
  free(file);
  return accepted;
}
