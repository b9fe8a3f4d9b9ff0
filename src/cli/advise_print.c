// Prints the plan of `headroom advise`, for people or as JSON.
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/advise.h"
#include "cli/terminal.h"
#include "governor/size.h"

// ART adds this to the size that a Thread's constructor is given, which may be negative.
enum { ART_ADDS_KB = 1040 };

static const struct {
  const char *key, *note;
} verdicts[] = {
    [HR_ADVICE_SHRINK] = {"shrink", ""},
    [HR_ADVICE_OVERFLOWED] = {"overflowed", "  (overflowed a shrunk stack)"},
    [HR_ADVICE_NEEDS_ALL] = {"needs_all", "  (needs it)"},
    [HR_ADVICE_OWN_SIZE] = {"own_size", "  (sized by its creator or runtime)"},
    [HR_ADVICE_UNMEASURED] = {"unmeasured", "  (not measured)"},
};

static const struct {
  const char *key, *text;
} steps[] = {
    [HR_STEP_MEASURE] =
        {"measure",
         "No thread was measured. Run a fuller workload with --profile, and advise again."},
    [HR_STEP_HOLD] =
        {"hold",
         "Hold: Headroom turned itself off after repeated crashes. Go back to the last step's\n"
         "sizes, and find the cause with `headroom explain` before shrinking further."},
    [HR_STEP_SHRINK] = {"shrink",
                        "Halve each stack, down to its recommended size at the least. Ship these "
                        "rules to a small\n"
                        "share of users, collect their profiles, and advise again."},
    [HR_STEP_DONE] = {"done", "There is nothing more to shrink. Roll the rules out to everyone."},
};

typedef struct {
  char text[HR_PROFILE_PATTERN_SIZE + 400];
} phrase;

static bool is_java(const hr_advice_row *row) { return row->fact.library[0] == '\0'; }

static phrase rule_of(const hr_advice_row *row, bool next) {
  phrase rule;
  if (row->verdict == HR_ADVICE_SHRINK) {
    snprintf(rule.text, sizeof rule.text, "%s=%uK", row->pattern,
             next ? row->next_kb : row->recommended_kb);
  } else {
    snprintf(rule.text, sizeof rule.text, "%s=keep", row->pattern);
  }
  return rule;
}

static phrase cure_of(const hr_advice_row *row) {
  phrase cure;
  char *end =
      cure.text + sprintf(cure.text, "Run its tasks on one shared, bounded pool%s.",
                          is_java(row) ? ", such as a static\nExecutors.newFixedThreadPool(n)"
                                       : " with a queue");
  if (row->verdict != HR_ADVICE_SHRINK) return cure;
  if (is_java(row)) {
    sprintf(end,
            " Or give it a ThreadFactory with a size:\nnew Thread(null, task, name, (%u - %d) * "
            "1024L), since ART adds %dK.",
            row->recommended_kb, ART_ADDS_KB, ART_ADDS_KB);
  } else {
    sprintf(end,
            " Or give it a size where it is\ncreated: pthread_attr_setstacksize(&attributes, %u * "
            "1024).",
            row->recommended_kb);
  }
  return cure;
}

static const char *title(const hr_advice_row *row) {
  return row->fact.name[0] ? row->fact.name : row->pattern;
}

static void print_table(const hr_advice *advice) {
  printf("%8s %8s %8s %12s %9s  %s\n", "Threads", "Stack", "Peak", "Recommended", "Saves",
         "Family");
  for (const hr_advice_row *row = advice->rows; row < advice->rows + advice->count; row++) {
    printf("%8u %7uK %7uK %11uK %9s  ", row->fact.threads, row->fact.full_kb, row->fact.peak_kb,
           row->recommended_kb, row->saved_bytes ? hr_size_text(row->saved_bytes).text : "-");
    hr_terminal_put(stdout, title(row));
    printf("%s%s\n", verdicts[row->verdict].note,
           row->fact.runaway ? "  (a runaway recursion is left out)" : "");
  }
}

static void print_rules(const hr_advice *advice, bool next) {
  bool any_java = false;
  for (size_t i = 0; i < advice->rule_count; i++) {
    printf("  --rule '%s'%s\n", rule_of(advice->rules[i], next).text,
           i + 1 < advice->rule_count ? " \\" : "");
    any_java |= is_java(advice->rules[i]);
  }
  if (any_java) puts("\n  Config.builder()");
  for (size_t i = 0; any_java && i < advice->rule_count; i++) {
    const hr_advice_row *row = advice->rules[i];
    if (row->verdict == HR_ADVICE_SHRINK) {
      printf("      .sizeThreads(\"%s\", %u)\n", row->pattern,
             next ? row->next_kb : row->recommended_kb);
    } else {
      printf("      .keepThreads(\"%s\")\n", row->pattern);
    }
  }
}

static void print_count(const char *before, size_t count, const char *noun, const char *after) {
  if (count != 0) printf("%s%zu %s%s%s", before, count, noun, count == 1 ? "" : "s", after);
}

void hr_advice_print_text(const hr_advice *advice) {
  const hr_fleet *fleet = advice->fleet;
  print_count("From ", fleet->profiles, "profile", ".");
  print_count(" Skipped ", fleet->damaged_lines, "damaged line",
              ", so a family may need more than this shows.");
  print_count(" Headroom backed off after crashes in ", fleet->backed_off, "profile", ".");
  print_count(" It is disabled in ", fleet->disabled, "profile", ".");
  puts("\n");
  if (advice->count != 0) print_table(advice);
  if (advice->heap_floor_mb != 0) {
    printf("\nThe Java heap peaked at %uM%s. A safe floor for it is --heap-floor %uM.\n",
           fleet->heap.peak_kb / 1024, fleet->heap.overflow_kb ? ", and ran out after a clamp" : "",
           advice->heap_floor_mb);
  }
  for (const hr_advice_row *row = advice->rows; row < advice->rows + advice->count; row++) {
    if (!row->storms) continue;
    printf("\nStorm: %u threads of '%s' at once. Smaller stacks only buy time.\n%s\n",
           row->fact.threads, row->pattern, cure_of(row).text);
  }
  if (advice->rule_count != 0) {
    printf("\nRules for the recommended sizes, which save %s in all:\n\n",
           hr_size_text(advice->saved_bytes).text);
    print_rules(advice, false);
  }
  printf("\nNext step:\n%s\n", steps[advice->step].text);
  if (advice->step != HR_STEP_SHRINK) return;
  putchar('\n');
  print_rules(advice, true);
}

// Java's own encoding of a name, or a name that was cut, need not be UTF-8.
static json_t *json_name(const hr_advice_row *row) {
  json_t *name = json_string(title(row));
  return name ? name : json_string(row->pattern);
}

static json_t *json_sentence(const char *lines) {
  phrase joined;
  snprintf(joined.text, sizeof joined.text, "%s", lines);
  for (char *c = joined.text; *c != '\0'; c++) {
    if (*c == '\n') *c = ' ';
  }
  return json_string(joined.text);
}

static json_t *json_rules(const hr_advice *advice, bool next) {
  json_t *rules = json_array();
  for (size_t i = 0; i < advice->rule_count && (!next || advice->step == HR_STEP_SHRINK); i++) {
    json_array_append_new(rules, json_string(rule_of(advice->rules[i], next).text));
  }
  return rules;
}

static json_int_t bytes(uint32_t kb) { return (json_int_t)kb * 1024; }

static json_t *json_row(const hr_advice_row *row) {
  const hr_fact *fact = &row->fact;
  return json_pack("{so ss ss sI sI sI sI sI sI sI sb so?}", "name", json_name(row), "pattern",
                   row->pattern, "verdict", verdicts[row->verdict].key, "threads",
                   (json_int_t)fact->threads, "created", (json_int_t)fact->created, "stack_bytes",
                   bytes(fact->full_kb), "peak_bytes", bytes(fact->peak_kb), "overflowed_bytes",
                   bytes(fact->overflow_kb), "recommended_bytes", bytes(row->recommended_kb),
                   "saved_bytes", (json_int_t)row->saved_bytes, "runaway", fact->runaway != 0,
                   "storm_cure", row->storms ? json_sentence(cure_of(row).text) : NULL);
}

void hr_advice_print_json(const hr_advice *advice) {
  const hr_fleet *fleet = advice->fleet;
  json_t *families = json_array(), *heap = NULL;
  for (size_t i = 0; i < advice->count; i++)
    json_array_append_new(families, json_row(&advice->rows[i]));
  if (advice->heap_floor_mb != 0) {
    heap = json_pack("{sI sI sI}", "peak_bytes", bytes(fleet->heap.peak_kb), "overflowed_bytes",
                     bytes(fleet->heap.overflow_kb), "floor_bytes",
                     bytes(advice->heap_floor_mb) * 1024);
  }
  json_t *all =
      json_pack("{sI sI sI sI so so? so sI s{ss so so}}", "profiles", (json_int_t)fleet->profiles,
                "damaged_lines", (json_int_t)fleet->damaged_lines, "backed_off",
                (json_int_t)fleet->backed_off, "disabled", (json_int_t)fleet->disabled, "families",
                families, "heap", heap, "rules", json_rules(advice, false), "saved_bytes",
                (json_int_t)advice->saved_bytes, "next_step", "kind", steps[advice->step].key,
                "text", json_sentence(steps[advice->step].text), "rules", json_rules(advice, true));
  json_dumpf(all, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
  putchar('\n');
  json_decref(all);
}
