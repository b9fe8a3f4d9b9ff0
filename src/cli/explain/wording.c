// The words that the terminal and the page share.
#include <inttypes.h>
#include <string.h>

#include "cli/explain/print.h"

const char *hr_explain_help_sentence(hr_help help) {
  return help == HR_HELP_YES     ? "Headroom helps."
         : help == HR_HELP_MAYBE ? "Headroom may help."
                                 : "Headroom would not help.";
}

uint64_t hr_explain_capacity(const hr_process *process) {
  const hr_address_space *space = &process->map->space;
  const hr_clue *limit = hr_process_clue(process, HR_CLUE_SIZE_LIMIT);
  if (limit && limit->value < space->ceiling) return limit->value;
  return hr_address_space_is_32_bit(space) && !space->cut_off ? space->ceiling : 0;
}

char *hr_explain_map_summary(const hr_process *process) {
  const hr_address_space *space = &process->map->space;
  uint64_t capacity = hr_explain_capacity(process);
  return hr_text_format("%s%s%s mapped, in %s mappings%s", hr_text_size(space->total).text,
                        capacity ? " of " : "", capacity ? hr_text_size(capacity).text : "",
                        hr_text_count(space->mappings).text, space->cut_off ? " (partial)" : "");
}

char *hr_explain_place(hr_place place) {
  return place.line == 0 ? hr_text_format("%s", place.file)
                         : hr_text_format("%s:%" PRIu64, place.file, place.line);
}

const char *hr_explain_event_label(const char *event) {
  static const char *const labels[][2] = {
      {"storm", "thread storm"},          {"pressure", "pressure began"},
      {"unused", "dead stacks unmapped"}, {"trim", "live stacks trimmed"},
      {"smaller", "new stacks smaller"},  {"heap", "Java heap clamped"},
      {"webview", "WebView released"},    {"refusal", "call refused"},
      {"calm", "pressure ended"},         {"overflow", "a thread overflowed a shrunk stack"},
  };
  for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
    if (strcmp(event, labels[i][0]) == 0) return labels[i][1];
  }
  return event;
}

const char *hr_explain_role_label(hr_wait_role role) {
  return role == HR_ROLE_IN_CYCLE       ? "In a lock cycle"
         : role == HR_ROLE_STUCK_BEHIND ? "Stuck behind a cycle, and not part of it"
                                        : "Waiting for a thread that can still run";
}
