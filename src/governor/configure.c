#include "governor/configure.h"

#include <stdio.h>
#include <string.h>

#include "governor/options.h"
#include "governor/profile_hooks.h"
#include "governor/state.h"
#include "os/pages.h"

static bool read_setting(hr_option_values *values, hr_setting setting, char *problem, size_t size) {
  const hr_option *option = hr_option_find(setting.name);
  if (option == NULL) {
    snprintf(problem, size, "there is no option '%s'", setting.name);
    return false;
  }
  hr_option copy = *option;
  copy.value = hr_option_within(option, values);
  if (hr_option_set(&copy, setting.value)) return true;
  char forms[HR_OPTION_FORMS_SIZE];
  hr_option_forms(option, forms);
  snprintf(problem, size, "%s takes %s; not '%s'", setting.name, forms, setting.value);
  return false;
}

// Readers take no lock, so rules that stay the same are not written at all. A thread that is
// created in the instant when they do change may match none.
static void replace_rules(hr_rules *rules, const hr_rules *wanted) {
  size_t bytes = wanted->count * sizeof *wanted->list;
  if (memcmp((const char *)rules->list, (const char *)wanted->list, bytes) != 0) {
    rules->count = 0;
    memcpy(rules->list, wanted->list, bytes);
  }
  rules->count = wanted->count;
}

bool hr_configure(const hr_setting *settings, size_t count, char *problem, size_t size) {
  hr_option_values wanted = {0};
  hr_options_set_defaults(&wanted);
  for (size_t i = 0; i < count; i++) {
    if (!read_setting(&wanted, settings[i], problem, size)) return false;
  }
  hr_enter();
#define HR_SIZE(field, ...) hr_options.field = wanted.field;
#define HR_SWITCH(field, ...) hr_options.field = wanted.field;
#define HR_RULES(field, ...) replace_rules(&hr_options.field, &wanted.field);
#define HR_PATH(field, ...) memcpy(hr_options.field, wanted.field, HR_PATH_SIZE);
#define HR_TEXT(field, ...) stpcpy(hr_options.field, wanted.field);
#include "governor/options.def"
  hr_leave();
  hr_learn_options_changed();
  return true;
}
