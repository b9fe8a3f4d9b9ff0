// What this process has learned, or read from its profile, and what that means for a family.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "governor/family.h"
#include "governor/profile_format.h"

extern hr_profile hr_known;

// Gives a family that is about to be looked up what was learned of it: a floor, or its full stack.
void hr_profile_apply(hr_family *family);

// Puts what has been seen of a family into hr_known. Returns it as a fact.
hr_fact hr_profile_note(const hr_family *family);

// The managed heap has run out. Returns whether that is news, and of a limit that Headroom lowered.
bool hr_profile_note_heap_exhausted(void);

// The rest take the lock themselves, and may change errno.

// Finds the file that the options name, or the default one, and reads it if it is not the one in
// use. Returns whether it did.
bool hr_profile_open(void);

// Whether that file has been written, by any process.
bool hr_profile_exists(void);

// False if the lock's holder has been stopped, so that a dying process would hang in a save.
bool hr_profile_can_save(void);

// Merges hr_known and every family with the file. `edit` may be NULL; see profile_file.h. The first
// failure is said. It is safe in a signal handler. Returns 0 or an error number.
int hr_profile_save(void (*edit)(hr_profile *));
