#include "governor/announce.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "governor/events.h"
#include "governor/options.h"
#include "governor/size.h"
#include "governor/stack_rung.h"
#include "governor/state.h"
#include "governor/thread.h"
#include "os/say.h"
#include "os/sys.h"

hr_line hr_latest_line;

#define COMPOSE(line, ...) \
  (snprintf((line)->text, sizeof(line)->text, __VA_ARGS__), hr_latest_line = *(line))

// One line covers both ways of running out of addresses, whatever was done about it.
static bool first_time(hr_cause cause) {
  static unsigned said;
  unsigned bit = 1U << (cause == HR_CAUSE_NO_RANGE ? HR_CAUSE_ADDRESS_LIMIT : cause);
  bool first = (said & bit) == 0;
  said |= bit;
  return first;
}

void hr_announce_rescue(const hr_request *request, hr_line *line) {
  static bool said;
  if (said) return;
  const hr_event *trim = hr_event_latest(HR_EVENT_TRIM);
  const hr_event *event = trim ? trim : hr_event_latest(HR_EVENT_SMALLER);
  if (event == NULL) return;
  said = true;
  first_time(HR_CAUSE_ADDRESS_LIMIT);
  COMPOSE(
      line, "%s ran out of address space with %zu threads alive; %s '%s', which %s %s",
      request->call, hr_threads.alive,
      trim ? "trimmed unused stack from waiting threads of" : "gave less stack to new threads of",
      hr_family_title(event->family), trim ? "freed" : "saved", hr_size_text(event->bytes).text);
}

static void say_what_would_be_done(const hr_request *request, hr_line *line) {
  const hr_family *largest = hr_family_next_largest(NULL);
  while (largest != NULL && hr_family_floor(largest) == largest->policy.span) {
    largest = hr_family_next_largest(largest);
  }
  uint64_t bytes = hr_stacks_capacity();
  if (largest == NULL || bytes + request->shortage.space.room < request->bytes) return;
  if (!first_time(request->cause)) return;
  COMPOSE(line,
          "observing only: %s ran out of address space; would have trimmed waiting threads, first "
          "the %zu of '%s', to free up to %s",
          request->call, largest->members, hr_family_title(largest), hr_size_text(bytes).text);
}

static const char *reason(hr_cause cause) {
  switch (cause) {
    case HR_CAUSE_TASK_LIMIT:
      return "a task limit refused it (ulimit -u, pids.max, threads-max or pid_max); smaller "
             "stacks cannot help";
    case HR_CAUSE_MAP_COUNT:
      return "the mapping count is at its limit (vm.max_map_count); smaller stacks cannot help";
    case HR_CAUSE_COMMIT_LIMIT:
      return "the commit limit or ulimit -d refused its stack; --stack-size can help";
    case HR_CAUSE_NONE:
      return "address space ran out, and a process that is not dumpable (it changed its user, say) "
             "cannot see where its native threads wait; --stack-size can help";
    case HR_CAUSE_UNKNOWN:
      return "the cause cannot be read, for want of /proc or of a free descriptor";
    default:
      return hr_options.elastic
                 ? "address space ran out, and no stack may be trimmed: each is busy, deep, of an "
                   "explicit size or kept by a rule (see --rule)"
                 : "address space ran out, and --no-elastic is set";
  }
}

static bool waits_are_hidden(void) {
  const hr_family *largest = hr_family_next_largest(NULL);
  return largest && largest->policy.elastic && !largest->asked.of_runtime &&
         hr_syscall(SYS_prctl, PR_GET_DUMPABLE) != 1;
}

void hr_announce_refusal(const hr_request *request, hr_line *line) {
  bool short_of_addresses = request->shortage.bytes != 0;
  if (hr_options.observe && short_of_addresses) say_what_would_be_done(request, line);
  if (short_of_addresses && hr_events.totals[HR_EVENT_TRIM] != 0) hr_announce_rescue(request, line);
  // A mapping that is too large for any rung is often a probe, and the program has a fallback.
  bool worth_saying = request->for_thread || request->cause == HR_CAUSE_MAP_COUNT;
  if (line->text[0] != '\0' || !worth_saying) return;
  bool hidden =
      short_of_addresses && hr_options.elastic && !hr_options.observe && waits_are_hidden();
  hr_cause cause = hidden ? HR_CAUSE_NONE : request->cause;
  if (!first_time(cause)) return;
  COMPOSE(line, "%s failed with %zu threads alive: %s", request->call, hr_threads.alive,
          reason(cause));
}

void hr_announce_now(const char *format, ...) {
  hr_line line;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line.text, sizeof line.text, format, arguments);
  va_end(arguments);
  if (hr_try_enter(HR_SECOND)) {
    hr_latest_line = line;
    hr_leave();
  }
  hr_announce(&line);
}

void hr_announce(const hr_line *line) {
  if (line->text[0] != '\0') hr_say("%s", line->text);
}
