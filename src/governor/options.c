#include "governor/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "governor/size.h"
#include "os/pages.h"

#ifdef __ANDROID__
// With an initialiser, the empty rules would take 7K of the file. Nothing runs before this does.
hr_option_values hr_options;
__attribute__((constructor)) static void start(void) { hr_options_set_defaults(&hr_options); }
#else
hr_option_values hr_options = {
#define HR_SIZE(field, name, initial, least, help) .field = (initial),
#define HR_SWITCH(field, name, initial, help) .field = (initial),
#define HR_RULES(field, name, help)
#define HR_PATH(field, name, help)
#define HR_TEXT(field, name, help)
#include "governor/options.def"
#undef HR_TEXT
#undef HR_SIZE
#undef HR_SWITCH
#undef HR_RULES
#undef HR_PATH
};
#endif

// The command line prints the help, and the library has no use for it.
#ifdef HR_LIBRARY
#define HELP(text) NULL
#else
#define HELP(text) text
#endif

const hr_option hr_option_table[] = {
#define HR_SIZE(field, name, initial, least, help) \
  {name, HELP(help), HR_OPTION_SIZE, (void *)&hr_options.field, initial, least},
#define HR_SWITCH(field, name, initial, help) \
  {name, HELP(help), HR_OPTION_SWITCH, (void *)&hr_options.field, initial, 0},
#define HR_RULES(field, name, help) {name, HELP(help), HR_OPTION_RULES, &hr_options.field, 0, 0},
#define HR_PATH(field, name, help) {name, HELP(help), HR_OPTION_PATH, hr_options.field, 0, 0},
#define HR_SHARE(field, name, help) \
  {name, HELP(help), HR_OPTION_SHARE, (void *)&hr_options.field, 0, 0},
#define HR_TEXT(field, name, help) {name, HELP(help), HR_OPTION_TEXT, hr_options.field, 0, 0},
#include "governor/options.def"
    {.name = NULL},
};

void *hr_option_within(const hr_option *option, hr_option_values *values) {
  return (char *)values + ((char *)option->value - (char *)&hr_options);
}

void hr_options_set_defaults(hr_option_values *values) {
  for (const hr_option *option = hr_option_table; option->name != NULL; option++) {
    void *value = hr_option_within(option, values);
    if (option->kind == HR_OPTION_SIZE) *(_Atomic size_t *)value = option->initial;
    if (option->kind == HR_OPTION_SWITCH) *(_Atomic bool *)value = option->initial;
  }
}

const hr_option *hr_option_find(const char *name) {
  for (const hr_option *option = hr_option_table; option->name != NULL; option++) {
    if (strcmp(option->name, name) == 0) return option;
  }
  return NULL;
}

static bool set_size(const hr_option *option, const char *text) {
  size_t size = 0;
  if (!hr_size_parse(text, strlen(text), &size)) return false;
  if (size < option->least && (size != 0 || option->initial != 0)) return false;
  *(_Atomic size_t *)option->value = size;
  return true;
}

// Reads 76%, 76 or 0.76.
static bool set_share(const hr_option *option, const char *text) {
  text += strspn(text, " \t");
  bool fraction = strncmp(text, "0.", 2) == 0;
  if (fraction) text += 2;
  size_t digits = strspn(text, "0123456789"), percent = strtoul(text, NULL, 10);
  const char *rest = text + digits + strspn(text + digits, " ");
  if (!fraction && *rest == '%') rest++;
  if (digits == 0 || digits > 2 || rest[strspn(rest, " \t\r\n")] != '\0') return false;
  *(_Atomic size_t *)option->value = fraction && digits == 1 ? 10 * percent : percent;
  return true;
}

static bool set_switch(const hr_option *option, const char *text) {
  static const char words[][6] = {"0", "1", "off", "on", "false", "true", "no", "yes"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (strcasecmp(text, words[i]) != 0) continue;
    *(_Atomic bool *)option->value = i % 2;
    return true;
  }
  return false;
}

// The program may change its folder later.
static bool set_path(const hr_option *option, const char *text) {
  char folder[HR_PATH_SIZE] = "";
  bool relative = text[0] != '/' && text[0] != '\0';
  if (relative && getcwd(folder, sizeof folder) == NULL) return false;
  if (strlen(folder) + relative + strlen(text) >= HR_PATH_SIZE) return false;
  return snprintf(option->value, HR_PATH_SIZE, "%s%s%s", folder, relative ? "/" : "", text) >= 0;
}

bool hr_option_set(const hr_option *option, const char *text) {
  switch (option->kind) {
    case HR_OPTION_SIZE:
      return set_size(option, text);
    case HR_OPTION_SWITCH:
      return set_switch(option, text);
    case HR_OPTION_SHARE:
      return set_share(option, text);
    case HR_OPTION_RULES:
      return hr_rules_add(option->value, text);
    case HR_OPTION_PATH:
      return set_path(option, text);
    case HR_OPTION_TEXT:
      return strlen(text) < HR_TEXT_SIZE && stpcpy(option->value, text) != NULL;
  }
  return false;
}

void hr_option_forms(const hr_option *option, char forms[HR_OPTION_FORMS_SIZE]) {
  switch (option->kind) {
    case HR_OPTION_SIZE:
      snprintf(forms, HR_OPTION_FORMS_SIZE, "a size from %s to %s, such as 512K or 2M",
               hr_size_text(option->least).text, hr_size_text(HR_MOST_SIZE).text);
      break;
    case HR_OPTION_SWITCH:
      snprintf(forms, HR_OPTION_FORMS_SIZE, "1 or 0, on or off, true or false, yes or no");
      break;
    case HR_OPTION_SHARE:
      snprintf(forms, HR_OPTION_FORMS_SIZE,
               "a whole percentage below 100, as 76%% or 0.76; 0 for off");
      break;
    case HR_OPTION_TEXT:
      snprintf(forms, HR_OPTION_FORMS_SIZE, "text of at most %d bytes", HR_TEXT_SIZE - 1);
      break;
    case HR_OPTION_RULES:
      snprintf(forms, HR_OPTION_FORMS_SIZE,
               "GLOB=SIZE (64K to 1G), GLOB=keep or GLOB=elastic, where GLOB is a thread's name or "
               "lib: and a file's name without its folder; at most %d rules, joined by ';', with "
               "globs of at most %d bytes",
               HR_MOST_RULES, HR_GLOB_SIZE - 1);
      break;
    case HR_OPTION_PATH:
      snprintf(forms, HR_OPTION_FORMS_SIZE, "a file whose whole path has at most %d bytes",
               HR_PATH_SIZE - 1);
      break;
  }
}

void hr_option_variable(const hr_option *option, char variable[HR_OPTION_VARIABLE_SIZE]) {
  snprintf(variable, HR_OPTION_VARIABLE_SIZE, "HEADROOM_%s", option->name);
  for (char *c = variable; *c != '\0'; c++) {
    if (*c == '-') *c = '_';
    if (*c >= 'a' && *c <= 'z') *c = (char)(*c - 'a' + 'A');
  }
}

bool hr_options_read_environment(void (*complain)(const char *sentence)) {
  bool good = true;
  for (const hr_option *option = hr_option_table; option->name != NULL; option++) {
    char variable[HR_OPTION_VARIABLE_SIZE], forms[HR_OPTION_FORMS_SIZE], sentence[400];
    hr_option_variable(option, variable);
    const char *text = getenv(variable);
    if (text == NULL || text[0] == '\0' || hr_option_set(option, text)) continue;
    hr_option_forms(option, forms);
    snprintf(sentence, sizeof sentence, "%s is '%.60s', but takes %s", variable, text, forms);
    complain(sentence);
    good = false;
  }
  return good;
}
