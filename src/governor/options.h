// The options of options.def: their values, and how they are read from text.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "governor/defaults.h"
#include "governor/rules.h"

#define HR_LEAST_STACK ((size_t)64 << 10)
enum { HR_PATH_SIZE = 512, HR_TEXT_SIZE = 64 };

typedef struct {
#define HR_SIZE(field, name, initial, least, help) _Atomic size_t field;
#define HR_SWITCH(field, name, initial, help) _Atomic bool field;
#define HR_RULES(field, name, help) hr_rules field;
#define HR_PATH(field, name, help) char field[HR_PATH_SIZE];
#define HR_TEXT(field, name, help) char field[HR_TEXT_SIZE];
#include "governor/options.def"
#undef HR_TEXT
#undef HR_SIZE
#undef HR_SWITCH
#undef HR_RULES
#undef HR_PATH
  _Atomic bool observe; // asked for, or the switch is off: see backoff.h
} hr_option_values;

// Any thread may read these at any time. Those who set them take turns.
extern hr_option_values hr_options;

typedef enum {
  HR_OPTION_SIZE,
  HR_OPTION_SWITCH,
  HR_OPTION_RULES,
  HR_OPTION_PATH,
  HR_OPTION_SHARE,
  HR_OPTION_TEXT
} hr_option_kind;

typedef struct {
  const char *name, *help;
  hr_option_kind kind;
  void *value;
  size_t initial, least;
} hr_option;

enum { HR_OPTION_VARIABLE_SIZE = 48, HR_OPTION_FORMS_SIZE = 240 };

// Ends with a row that has no name.
extern const hr_option hr_option_table[];

// Where an option's value lies in a copy of hr_options.
void *hr_option_within(const hr_option *option, hr_option_values *values);

// Gives each option its default, in values that are all zeroes.
void hr_options_set_defaults(hr_option_values *values);

// NULL if there is no such option.
const hr_option *hr_option_find(const char *name);
// False, with nothing changed, if `text` is none of the option's forms.
bool hr_option_set(const hr_option *option, const char *text);
// Writes the forms that it accepts, as in "on or off".
void hr_option_forms(const hr_option *option, char forms[HR_OPTION_FORMS_SIZE]);
// Writes the name of its environment variable.
void hr_option_variable(const hr_option *option, char variable[HR_OPTION_VARIABLE_SIZE]);

// Sets each option whose variable is set and not empty. For each bad value it calls `complain`
// with a sentence that gives the accepted forms. Returns whether all were good.
bool hr_options_read_environment(void (*complain)(const char *sentence));
