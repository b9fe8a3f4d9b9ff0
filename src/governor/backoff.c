#define _FILE_OFFSET_BITS 64
#include "governor/backoff.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "governor/events.h"
#include "governor/options.h"
#include "governor/pressure.h"
#include "governor/profile.h"
#include "governor/state.h"
#include "os/say.h"
#include "os/sys.h"

enum { MOST_VERSIONS = 8 };
#define SOON (60 * HR_SECOND)
// A crash this close to a refusal is the program's answer to it, and would have come sooner without
// Headroom.
#define AFTER_REFUSAL (2 * HR_SECOND)

static _Atomic enum { AS_SAVED, ENABLED, DISABLED } wish;
static atomic_bool saved_as_disabled, backed_off;
static _Atomic uint64_t first_act, last_act;
static atomic_bool death_recorded, forgiven, wish_unsaved;

_Static_assert((int)HR_TEXT_SIZE <= HR_PROFILE_NAME_SIZE, "a version is copied whole");

// Without a version, each build of the program is one.
static hr_fact this_version(void) {
  hr_fact app = {.kind = HR_FACT_APP};
  struct stat program;
  if (hr_options.app_version[0] != '\0') {
    stpcpy(app.name, hr_options.app_version);
  } else if (stat("/proc/self/exe", &program) == 0) {
    snprintf(app.name, sizeof app.name, "%llx-%llx", (long long)program.st_size,
             (long long)program.st_mtime);
  }
  return app;
}

static hr_fact *find_version(hr_profile *profile) {
  hr_fact app = this_version();
  return hr_profile_find(profile, &app);
}

static bool is_disabled(void) { return wish == AS_SAVED ? saved_as_disabled : wish == DISABLED; }

const char *hr_backoff_reason(void) {
  return is_disabled() ? "it has been disabled"
         : backed_off  ? "this version crashed 3 times in a row soon after it acted"
                       : NULL;
}

// Going off gives back at once whatever can be.
static void follow_switch(void) {
  bool was_observing = hr_options.observe;
  hr_options.observe = hr_options.observe_asked || hr_backoff_reason() != NULL;
  if (hr_options.observe && !was_observing) hr_pressure_end();
}

void hr_backoff_refresh(bool new_profile) {
  hr_enter();
  if (new_profile) {
    const hr_fact *saved = hr_profile_find(&hr_known, &(hr_fact){.kind = HR_FACT_SWITCH});
    saved_as_disabled = saved != NULL && saved->disabled;
  }
  const hr_fact *app = hr_known.count != 0 && !death_recorded ? find_version(&hr_known) : NULL;
  if (!death_recorded) backed_off = app != NULL && app->deaths >= HR_PROFILE_MOST_DEATHS;
  follow_switch();
  hr_leave();
  if (hr_options.disable || (new_profile && wish != AS_SAVED)) {
    hr_backoff_set_enabled(!hr_options.disable && wish == ENABLED);
  }
}

static void write_switch(hr_profile *profile) {
  hr_fact *fact = hr_profile_add(profile, &(hr_fact){.kind = HR_FACT_SWITCH});
  if (fact != NULL) fact->disabled = wish == DISABLED;
}

void hr_backoff_set_enabled(bool enabled) {
  hr_enter();
  wish = enabled ? ENABLED : DISABLED;
  if (enabled) hr_options.disable = false;
  follow_switch();
  hr_leave();
  // Every shell and tool inherits the variable, and one without threads has nothing to turn off.
  bool may_wait = hr_options.disable && hr_governor.pid == 0 && hr_options.profile[0] == '\0';
  // Another process may have written the switch since the file was read.
  bool now = (!enabled && !may_wait) || hr_profile_exists();
  wish_unsaved = !enabled && !now;
  if (now) hr_profile_save(write_switch);
}

void hr_backoff_save_switch(void) {
  if (!wish_unsaved || !atomic_exchange(&wish_unsaved, false)) return;
  int saved_errno = errno;
  hr_profile_save(write_switch);
  errno = saved_errno;
}

void hr_backoff_announce(void) {
  static atomic_bool said;
  if (!(backed_off || (saved_as_disabled && wish == AS_SAVED)) || atomic_exchange(&said, true))
    return;
  hr_say("only observing, as %s; %s", hr_backoff_reason(),
         is_disabled() ? "HEADROOM_DISABLE=0 turns it on"
                       : "a new version, or removing the profile's app line, turns it on");
}

bool hr_backoff_acted(void) {
  uint64_t now = hr_sys_coarse_now();
  if (first_act == 0) first_act = now;
  return last_act != now && atomic_exchange(&last_act, now) != now;
}

static void count_death(hr_profile *profile) {
  size_t versions = 0;
  for (size_t i = profile->count; i-- > 0;) { // the oldest come first
    if (profile->facts[i].deaths != 0 && ++versions > MOST_VERSIONS) profile->facts[i].deaths = 0;
  }
  hr_fact app = this_version();
  app.deaths = 1;
  hr_fact *known = hr_profile_find(profile, &app);
  if (known != NULL)
    app.deaths +=
        known->deaths < HR_PROFILE_MOST_DEATHS ? known->deaths : HR_PROFILE_MOST_DEATHS - 1;
  hr_profile_add(profile, &app);
}

bool hr_backoff_crashing(void) {
  if (death_recorded || last_act == 0 || hr_options.observe) return false;
  const hr_event *refusal = hr_event_latest(HR_EVENT_REFUSAL);
  uint64_t now = hr_sys_now();
  if (now - last_act > SOON || (refusal != NULL && now - refusal->time < AFTER_REFUSAL) ||
      !hr_profile_can_save() || atomic_exchange(&death_recorded, true)) {
    return false;
  }
  forgiven = false;
  hr_profile_save(count_death);
  return true;
}

static void uncount_death(hr_profile *profile) {
  hr_fact *app = find_version(profile);
  if (app != NULL && app->deaths != 0) app->deaths--;
}

void hr_backoff_recovered(void) {
  if (hr_profile_can_save()) hr_profile_save(uncount_death);
  death_recorded = false;
}

static void forgive(hr_profile *profile) {
  hr_fact *app = find_version(profile);
  if (app != NULL) app->deaths = 0;
}

static bool has_outlived_first_act(void) {
  uint64_t first = first_act;
  return first != 0 && hr_sys_coarse_now() - first > SOON;
}

bool hr_backoff_has_news(void) { return !forgiven && has_outlived_first_act(); }

int hr_backoff_save(bool exiting) {
  bool did_well = exiting ? first_act != 0 : has_outlived_first_act();
  if (did_well) {
    forgiven = true;
    death_recorded = false;
  }
  return hr_profile_save(did_well ? forgive : NULL);
}
