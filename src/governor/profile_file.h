// Reads and replaces a profile's file. All of it is safe in a signal handler, and takes little
// stack. The caller does not hold the lock, which these take to use `profile`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "governor/profile_format.h"

// Room for a path that an option holds, and the suffixes that are put on it.
enum { HR_PROFILE_PATH_SIZE = 528 };

typedef enum {
  HR_FILE_ABSENT,
  HR_FILE_OURS,    // of this version, though perhaps damaged
  HR_FILE_FOREIGN, // newer, unreadable or no profile at all, and so never to be replaced
  HR_FILE_SPECIAL, // a device, a pipe or a folder
} hr_file_kind;

// Merges every line that can be read into `profile`.
hr_file_kind hr_profile_file_read(const char *path, hr_profile *profile);

// Waits briefly for other writers, merges the file into `profile`, calls `edit` under the lock, and
// puts the result in the file's place in one step. The file alone is believed about deaths and the
// switch. Returns 0, or an error number with the file as it was.
int hr_profile_file_update(const char *path, hr_profile *profile, void (*edit)(hr_profile *));

// Makes the missing folders of a path, for their owner alone.
void hr_profile_file_make_folders(char *path);
