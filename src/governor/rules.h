// The user's rules: GLOB=SIZE, GLOB=keep and GLOB=elastic.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { HR_MOST_RULES = 64, HR_GLOB_SIZE = 96 };

typedef enum { HR_RULE_SIZE, HR_RULE_KEEP, HR_RULE_ELASTIC } hr_rule_kind;

typedef struct {
  char glob[HR_GLOB_SIZE];
  bool by_library;
  hr_rule_kind kind;
  size_t size;
} hr_rule;

// Rules are only ever added, so readers need no lock.
typedef struct {
  atomic_size_t count;
  hr_rule list[HR_MOST_RULES];
} hr_rules;

// Adds rules that are joined by ';': all of them or, if one is bad, none.
bool hr_rules_add(hr_rules *rules, const char *text);

// The last rule that matches a thread's name, its family's name or one of two libraries; or NULL.
// It may allocate.
const hr_rule *hr_rules_match(const hr_rules *rules, const char *name, const char *library,
                              const char *other_library);

// The largest size that a rule by name gives, or 0.
size_t hr_rules_largest_by_name(const hr_rules *rules);

// Whether naming a thread could bring it under another rule.
bool hr_rules_await_names(const hr_rules *rules);
