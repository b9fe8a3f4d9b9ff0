#include "governor/creator.h"

#include <string.h>

#include "governor/state.h"
#include "os/pages.h"

enum { CACHED = 64 };

static hr_creator *cache; // mapped on demand, since most processes never start a thread
static size_t lookups;

static bool find_cached(hr_creator *creator) {
  bool found = false;
  hr_enter();
  for (size_t i = 0; i < lookups && i < CACHED && !found; i++) {
    found = cache[i].site == creator->site && cache[i].start == creator->start;
    if (found) *creator = cache[i];
  }
  hr_leave();
  return found;
}

static void look_up(hr_creator *creator) {
  hr_object site, start, program;
  if (hr_object_at(creator->site, &site)) creator->builtin = hr_builtin_rule_for(&site);
  if (hr_object_at(creator->start, &start) && !creator->builtin && start.start != site.start) {
    creator->builtin = hr_builtin_rule_for(&start);
  }
  // By the start routine, since the call may have come through another library's hook.
  const hr_runtime *runtime = hr_governor.runtime;
  if (runtime != NULL && runtime->adopt(&start)) creator->runtime = runtime;
  // Any thread of an interpreter's process may call into the interpreter.
  if (!creator->builtin && hr_object_program(&program) && program.start != site.start) {
    creator->builtin = hr_builtin_rule_for(&program);
  }
  creator->site_offset = site.start ? (uint32_t)(creator->site - site.start) : 0;
  creator->start_offset = start.start ? (uint32_t)(creator->start - start.start) : 0;
  memcpy(creator->library, site.name, sizeof site.name);
  memcpy(creator->start_library, start.name, sizeof start.name);
}

void hr_creator_find(uintptr_t site, uintptr_t start, hr_creator *creator) {
  *creator = (hr_creator){.site = site, .start = start};
  if (find_cached(creator)) return;
  look_up(creator);
  hr_enter();
  if (cache == NULL) cache = hr_pages_allocate(CACHED * sizeof *cache);
  if (cache != NULL) cache[lookups++ % CACHED] = *creator;
  hr_leave();
}

void hr_creators_forget(void) { lookups = 0; }
