// dexcheck's report for programs: its own JSON, and SARIF.
#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/dexcheck.h"
#include "dex/names.h"
#include "dex/wording.h"

// Paths and names may have bytes that are not UTF-8.
static json_t *text(const char *string) {
  if (string == NULL) return json_null();
  char *valid = hr_text_copy(hr_text_of(string), SIZE_MAX);
  json_t *value = json_string_nocheck(valid);
  free(valid);
  return value;
}

// The same, and frees the string.
static json_t *owned(char *string) {
  json_t *value = text(string);
  free(string);
  return value;
}

// Prints a value after `before`, and frees it. A report can be too large to hold whole.
static void print(const char *before, json_t *value) {
  char *dump = hr_required(json_dumps(value, 0));
  fputs(before, stdout);
  fputs(dump, stdout);
  free(dump);
  json_decref(value);
}

static void print_findings(const struct hr_dex_report *report,
                           json_t *(*describe)(const struct hr_dex_item *,
                                               const struct hr_dex_group *)) {
  const char *separator = "\n";
  for (size_t i = 0; i < report->groups.count; i++) {
    const struct hr_dex_group *group = &report->groups.items[i];
    for (size_t k = 0; k < group->count; k++, separator = ",\n")
      print(separator, describe(&group->items[k], group));
  }
}

static json_t *order_names(enum hr_order orders) {
  if (orders != HR_BOTH_ORDERS) return json_pack("[s]", hr_order_name(orders));
  return json_pack("[ss]", hr_order_name(HR_PARENT_FIRST), hr_order_name(HR_CHILD_FIRST));
}

static json_t *describe_artifact(const struct hr_artifact *artifact, bool is_host) {
  json_t *skipped = json_array();
  for (size_t i = 0; i < artifact->skipped.count; i++)
    json_array_append_new(skipped, text(artifact->skipped.items[i]));
  return json_pack("{so ss sI sI sI so}", "file", text(artifact->path), "role",
                   is_host ? "host" : "plugin", "dex_files", (json_int_t)artifact->parts.count,
                   "classes", (json_int_t)artifact->class_count, "methods",
                   (json_int_t)artifact->method_count, "skipped", skipped);
}

static void set(json_t *object, const char *key, json_t *value) {
  json_object_set_new_nocheck(object, key, value);
}

static void add_evidence(json_t *object, const struct hr_evidence *evidence) {
  json_t *through = json_array();
  for (size_t step = 1; step + 1 < evidence->step_count; step++) {
    json_array_append_new(through, owned(hr_step_name(evidence, step)));
  }
  set(object, "caller", owned(hr_step_name(evidence, 0)));
  set(object, "through", through);
  set(object, "method", owned(hr_step_name(evidence, evidence->step_count - 1U)));
  set(object, "route", text(hr_route_name(evidence->route)));
}

static json_t *describe_finding(const struct hr_dex_item *item, const struct hr_dex_group *group) {
  const struct hr_dex_finding *finding = item->finding;
  const struct hr_member *member = finding->comparison.member;
  struct hr_consequence consequence = hr_finding_consequence(finding);
  json_t *object = json_object();
  set(object, "level", text(hr_level_name(hr_level_of(finding->kind))));
  set(object, "kind", text(hr_kind_text(finding->kind)->id));
  set(object, "class", text(item->class_name));
  set(object, "dex_class", owned(hr_dex_class_name(finding->shadowed)));
  set(object, "package", owned(strndup(item->class_name, group->package_length)));
  set(object, "orders", order_names(finding->orders));
  set(object, "file", text(finding->shadowed->artifact->path));
  set(object, "entry", text(finding->shadowed->part->entry));
  set(object, "winner_file", text(finding->winner->artifact->path));
  set(object, "winner_entry", text(finding->winner->part->entry));
  set(object, "name_collision", json_boolean(finding->is_name_collision));
  set(object, "difference", text(hr_difference_name(finding->comparison.difference)));
  if (member) set(object, "member", owned(hr_member_name(member)));
  if (finding->evidence.steps) add_evidence(object, &finding->evidence);
  set(object, "aborts_on", text(consequence.aborts));
  set(object, "stale_on", text(consequence.stale));
  set(object, "message", owned(hr_finding_message(finding)));
  set(object, "fix", text(hr_finding_fix(finding)));
  return object;
}

void hr_dexcheck_print_json(const struct hr_dex_report *report) {
  json_t *inputs = json_array(), *summary = json_object();
  for (size_t i = 0; i < report->artifact_count; i++) {
    json_array_append_new(inputs, describe_artifact(&report->artifacts[i], i == 0));
  }
  for (enum hr_level level = 0; level < HR_LEVEL_COUNT; level++) {
    set(summary, hr_level_name(level), json_integer((json_int_t)report->by_level[level]));
  }
  set(summary, "accepted", json_integer((json_int_t)report->accepted));
  print("{\"orders\": ", order_names(report->orders));
  print(",\n\"inputs\": ", inputs);
  print(",\n\"summary\": ", summary);
  fputs(",\n\"findings\": [", stdout);
  print_findings(report, describe_finding);
  puts("]}");
}

static char *uri_of(const char *path) {
  const char *scheme = *path == '/' ? "file://" : "";
  char *uri = hr_zeroed(strlen(scheme) + strlen(path) * strlen("%00") + 1, 1);
  for (char *end = stpcpy(uri, scheme); *path; path++) {
    bool is_plain = isalnum((unsigned char)*path) || strchr("/-._~", *path);
    end += sprintf(end, is_plain ? "%c" : "%%%02X", (unsigned char)*path);
  }
  return uri;
}

static json_t *sarif_locations(const char *class_name, const struct hr_class *class) {
  return json_pack("[{s{s{so}} s[{so ss}]}]", "physicalLocation", "artifactLocation", "uri",
                   owned(uri_of(class->artifact->path)), "logicalLocations", "fullyQualifiedName",
                   text(class_name), "kind", "type");
}

static json_t *sarif_result(const struct hr_dex_item *item, const struct hr_dex_group *group) {
  (void)group;
  const struct hr_dex_finding *finding = item->finding;
  enum hr_level level = hr_level_of(finding->kind);
  char *message = hr_finding_message(finding);
  json_t *with_fix = owned(hr_text_format("%s Fix: %s", message, hr_finding_fix(finding)));
  json_t *identity =
      owned(hr_text_format("%s %s", item->class_name, hr_order_name(finding->orders)));
  free(message);
  json_t *result = json_object();
  set(result, "ruleId", text(hr_kind_text(finding->kind)->id));
  set(result, "level", text(level == HR_LEVEL_INFO ? "note" : hr_level_name(level)));
  set(result, "message", json_pack("{so}", "text", with_fix));
  set(result, "locations", sarif_locations(item->class_name, finding->shadowed));
  set(result, "relatedLocations", sarif_locations(item->class_name, finding->winner));
  set(result, "partialFingerprints", json_pack("{so}", "classAndOrder/v1", identity));
  return result;
}

void hr_dexcheck_print_sarif(const struct hr_dex_report *report) {
  json_t *rules = json_array();
  for (enum hr_kind kind = 0; kind < HR_KIND_COUNT; kind++) {
    const struct hr_kind_text *rule = hr_kind_text(kind);
    json_array_append_new(
        rules, json_pack("{ss s{ss}}", "id", rule->id, "shortDescription", "text", rule->title));
  }
  fputs(
      "{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", \"version\": \"2.1.0\",\n",
      stdout);
  print("\"runs\": [{\"tool\": ", json_pack("{s{ss ss so}}", "driver", "name", "headroom dexcheck",
                                            "version", HEADROOM_VERSION, "rules", rules));
  fputs(",\n\"results\": [", stdout);
  print_findings(report, sarif_result);
  puts("]}]}");
}
