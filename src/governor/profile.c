#include "governor/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "governor/heap_use.h"
#include "governor/options.h"
#include "governor/profile_file.h"
#include "governor/profile_path.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/say.h"
#include "os/sys.h"

// A fixed size stands if the peak leaves this much of it.
#define FIXED_MARGIN (32 * HR_KB)

_Static_assert((int)HR_PROFILE_NAME_SIZE == HR_FAMILY_NAME_SIZE &&
                   (int)HR_PROFILE_LIBRARY_SIZE == HR_OBJECT_NAME_SIZE,
               "names are copied whole");

hr_profile hr_known;

static bool has_chosen;
static char chosen[HR_PATH_SIZE];       // the option, as it was when `file` was found
static char file[HR_PROFILE_PATH_SIZE]; // empty if there is none

static hr_fact subject_of(const hr_family *family) {
  hr_fact fact = {.kind = HR_FACT_FAMILY};
  if (family->name[0] != '\0') {
    memcpy(fact.name, family->name, sizeof fact.name);
    return fact;
  }
  const hr_creator *creator = &family->creator;
  memcpy(fact.name, family->label, sizeof family->label);
  stpcpy(fact.library, creator->start_library[0] ? creator->start_library : "?");
  fact.site = creator->site_offset;
  fact.start = creator->start_offset;
  return fact;
}

void hr_profile_apply(hr_family *family) {
  if (hr_known.count == 0) return;
  hr_fact subject = subject_of(family);
  const hr_fact *fact = hr_profile_find(&hr_known, &subject);
  if (fact == NULL) return;
  hr_policy *policy = &family->policy;
  const hr_asked *asked = &family->asked;
  size_t peak = fact->peak_kb < asked->span / HR_KB ? fact->peak_kb * HR_KB : asked->span;
  hr_family_note_use(family, peak, 0);
  if (fact->overflow_kb != 0) policy->elastic = false;
  if (policy->span - policy->guard >= asked->span - asked->guard) return;
  if (fact->overflow_kb == 0) {
    if (peak + FIXED_MARGIN <= policy->span - policy->guard) return;
    policy->span = hr_page_up(2 * peak + FIXED_MARGIN) + policy->guard;
    if (policy->span < asked->span) return;
  }
  policy->span = asked->span;
  policy->guard = asked->guard;
}

static uint32_t kilobytes(size_t bytes) { return (uint32_t)(bytes / HR_KB); }

hr_fact hr_profile_note(const hr_family *family) {
  hr_fact fact = subject_of(family);
  const hr_asked *asked = &family->asked;
  const hr_builtin_rule *builtin = asked->of_runtime ? NULL : family->creator.builtin;
  fact.full_kb = kilobytes(asked->span - asked->guard);
  fact.floor_kb = builtin ? kilobytes(builtin->floor) : 0;
  // No rule can single out a runtime's threads whose names are not known.
  bool nameless = asked->of_runtime && family->name[0] == '\0';
  if (asked->explicit_size || asked->untouchable || nameless || (builtin && builtin->keep)) {
    fact.floor_kb = fact.full_kb;
  }
  uint32_t given_kb = kilobytes(family->policy.span - family->policy.guard);
  fact.least_kb = given_kb < fact.full_kb ? given_kb : 0;
  fact.peak_kb = kilobytes(family->use.peak);
  fact.overflow_kb = kilobytes(family->use.overflowed);
  fact.runaway = family->use.ran_away;
  fact.threads = family->use.most_members;
  fact.created = family->created < UINT32_MAX ? (uint32_t)family->created : UINT32_MAX;
  if (fact.peak_kb || fact.overflow_kb || fact.runaway) hr_profile_add(&hr_known, &fact);
  return fact;
}

static void raise_heap_floor(void) {
  const hr_fact *heap = hr_profile_find(&hr_known, &(hr_fact){.kind = HR_FACT_HEAP});
  if (heap == NULL) return;
  uint64_t floor = hr_fact_heap_floor(heap);
  hr_heap_raise_floor(floor < SIZE_MAX ? (size_t)floor : SIZE_MAX);
}

bool hr_profile_note_heap_exhausted(void) {
  hr_fact heap = {.kind = HR_FACT_HEAP, .overflow_kb = kilobytes(hr_heap.limit)};
  const hr_fact *known = hr_profile_find(&hr_known, &heap);
  if (hr_heap.first_limit == 0 || (known != NULL && known->overflow_kb >= heap.overflow_kb))
    return false;
  hr_profile_add(&hr_known, &heap);
  raise_heap_floor();
  return true;
}

// Replacing a link would part the file from those who share it.
static int real_path(const char *given, char *path) {
  char real[PATH_MAX];
  return snprintf(path, HR_PATH_SIZE, "%s", realpath(given, real) ? real : given);
}

bool hr_profile_open(void) {
  char given[sizeof chosen], path[sizeof file];
  hr_enter();
  bool changed = !has_chosen || strcmp(chosen, hr_options.profile) != 0;
  has_chosen = true;
  stpcpy(given, hr_options.profile);
  stpcpy(chosen, given);
  hr_leave();
  if (!changed) return false;

  int length = given[0] ? real_path(given, path) : hr_profile_default_path(path);
  hr_file_kind kind =
      length > 0 && length < HR_PATH_SIZE ? hr_profile_file_read(path, &hr_known) : HR_FILE_SPECIAL;
  if (kind == HR_FILE_FOREIGN) { // learning goes on beside it
    stpcpy(path + length, ".v1");
    kind = hr_profile_file_read(path, &hr_known);
  }
  hr_enter();
  raise_heap_floor();
  stpcpy(file, kind == HR_FILE_SPECIAL ? "" : path);
  hr_leave();
  return true;
}

bool hr_profile_exists(void) {
  hr_enter();
  bool exists = hr_syscall(SYS_faccessat, AT_FDCWD, file, F_OK) == 0;
  hr_leave();
  return exists;
}

bool hr_profile_can_save(void) {
  bool entered = hr_try_enter(2 * HR_SECOND);
  if (entered) hr_leave();
  return entered;
}

static void note_heap(void) {
  hr_fact heap = {.kind = HR_FACT_HEAP, .peak_kb = kilobytes(hr_heap.peak)};
  if (heap.peak_kb != 0) hr_profile_add(&hr_known, &heap);
}

int hr_profile_save(void (*edit)(hr_profile *)) {
  char path[sizeof file];
  hr_enter();
  for (size_t i = 0; i < hr_family_count; i++) hr_profile_note(&hr_families[i]);
  note_heap();
  stpcpy(path, file);
  hr_leave();
  if (path[0] == '\0') return ENOENT;
  int error = hr_profile_file_update(path, &hr_known, edit);
  if (error == ENOENT) {
    hr_profile_file_make_folders(path);
    error = hr_profile_file_update(path, &hr_known, edit);
  }
  static atomic_bool said;
  if (error != 0 && !atomic_exchange(&said, true)) {
    hr_say(
        "cannot write the profile %s (errno %d), so the next run will not know what this one "
        "has learned",
        path, error);
  }
  return error;
}
