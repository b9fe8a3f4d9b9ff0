// The functions of headroom.h that read or set the governor's state.
#include <errno.h>
#include <string.h>

#include "governor/events.h"
#include "governor/options.h"
#include "governor/profile_hooks.h"
#include "governor/state.h"
#include "governor/thread.h"
#include "headroom.h"
#include "os/pages.h"

const char *headroom_version(void) { return HEADROOM_VERSION; }

int headroom_set(const char *name, const char *value) {
  const hr_option *option = name ? hr_option_find(name) : NULL;
  if (option == NULL) return ENOENT;
  hr_enter();
  bool set = value != NULL && hr_option_set(option, value);
  hr_leave();
  if (set && option->value == &hr_options.disable && !hr_options.disable) headroom_set_enabled(1);
  if (set) hr_learn_options_changed();
  return set ? 0 : EINVAL;
}

void headroom_get_stats(headroom_stats *stats, size_t size) {
  hr_space space;
  headroom_stats now = {.free_bytes = hr_space_measure(&space) ? space.room : 0};
  hr_enter();
  now.active = hr_governor.active;
  now.pressure = hr_governor.pressure;
  now.threads = hr_threads.alive;
  now.shrunk_threads = hr_threads.shrunk;
  for (size_t i = 0; i < hr_family_count; i++) now.families += hr_families[i].members != 0;
  now.reclaimed_bytes = hr_threads.reclaimed;
  now.trims = hr_events.totals[HR_EVENT_TRIM];
  now.refusals = hr_events.totals[HR_EVENT_REFUSAL];
  hr_leave();
  memset(stats, 0, size);
  memcpy(stats, &now, size < sizeof now ? size : sizeof now);
}
