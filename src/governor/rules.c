#include "governor/rules.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "governor/options.h"
#include "governor/size.h"
#include "inspect/family_name.h"

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

static void strip(const char **start, const char **end) {
  while (*start < *end && is_blank(**start)) ++*start;
  while (*start < *end && is_blank((*end)[-1])) --*end;
}

static bool is_word(const char *start, const char *end, const char *word) {
  return (size_t)(end - start) == strlen(word) && strncasecmp(start, word, strlen(word)) == 0;
}

static bool parse_value(const char *start, const char *end, hr_rule *rule) {
  strip(&start, &end);
  rule->kind = is_word(start, end, "keep")      ? HR_RULE_KEEP
               : is_word(start, end, "elastic") ? HR_RULE_ELASTIC
                                                : HR_RULE_SIZE;
  return rule->kind != HR_RULE_SIZE ||
         (hr_size_parse(start, (size_t)(end - start), &rule->size) && rule->size >= HR_LEAST_STACK);
}

static bool parse_rule(const char *start, const char *end, hr_rule *rule) {
  *rule = (hr_rule){.by_library = strncasecmp(start, "lib:", 4) == 0};
  if (rule->by_library) start += 4;
  const char *equals = memrchr(start, '=', (size_t)(end - start));
  if (equals == NULL || !parse_value(equals + 1, end, rule)) return false;
  strip(&start, &equals);
  size_t length = (size_t)(equals - start);
  if (length == 0 || length >= sizeof rule->glob) return false;
  memcpy(rule->glob, start, length);
  return !rule->by_library || strchr(rule->glob, '/') == NULL;
}

bool hr_rules_add(hr_rules *rules, const char *text) {
  size_t count = rules->count;
  while (*text != '\0') {
    const char *start = text, *end = text + strcspn(text, ";");
    text = *end == ';' ? end + 1 : end;
    strip(&start, &end);
    if (start == end) continue;
    if (count == HR_MOST_RULES || !parse_rule(start, end, &rules->list[count++])) return false;
  }
  if (count == rules->count) return false;
  rules->count = count;
  return true;
}

static bool matches(const hr_rule *rule, const char *text) {
  return fnmatch(rule->glob, text, 0) == 0;
}

const hr_rule *hr_rules_match(const hr_rules *rules, const char *name, const char *library,
                              const char *other_library) {
  size_t count = rules->count;
  if (count == 0) return NULL;
  char family[HR_GLOB_SIZE];
  hr_family_name(name, family, sizeof family);
  while (count-- > 0) {
    const hr_rule *rule = &rules->list[count];
    if (matches(rule, rule->by_library ? library : name) ||
        matches(rule, rule->by_library ? other_library : family)) {
      return rule;
    }
  }
  return NULL;
}

size_t hr_rules_largest_by_name(const hr_rules *rules) {
  size_t largest = 0;
  for (const hr_rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
    if (!rule->by_library && rule->kind == HR_RULE_SIZE && rule->size > largest)
      largest = rule->size;
  }
  return largest;
}

bool hr_rules_await_names(const hr_rules *rules) {
  for (size_t i = rules->count; i-- > 0;) {
    if (!rules->list[i].by_library) return strcmp(rules->list[i].glob, "*") != 0;
  }
  return false;
}
