// The switch: turns the lossy rungs off, when asked to or after repeated crashes.
//
// Off is observe mode, so no other part needs to know of it. None of this needs the lock.
#pragma once

#include <stdbool.h>

// Works out hr_options.observe, after a change of options. `new_profile` says that hr_known has
// just been read.
void hr_backoff_refresh(bool new_profile);

// Turns Headroom on or off, now and in later runs. It does not undo a back-off after crashes.
void hr_backoff_set_enabled(bool enabled);
// A thread has begun. Writes a switch that came from the environment and has no file yet.
void hr_backoff_save_switch(void);

// Why the switch is off, or NULL.
const char *hr_backoff_reason(void);
// Says so, once, if an earlier run left it off.
void hr_backoff_announce(void);

// Headroom has just taken something from the program. False if it did so a moment ago too.
bool hr_backoff_acted(void);

// The process may be about to die of a crash. Returns whether this call counted it. It is safe in a
// signal handler, as is the next.
bool hr_backoff_crashing(void);
// The crash that was counted has been mended.
void hr_backoff_recovered(void);

// Saves the profile. If the process has outlived the time after it first acted, or is `exiting`
// normally, that ends a run of crashes. Returns as hr_profile_save() does.
int hr_backoff_save(bool exiting);
// Whether it would now do so for the first time.
bool hr_backoff_has_news(void);
