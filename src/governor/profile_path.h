// Where a program's profile is when none is named.
#pragma once

// Writes up to HR_PATH_SIZE bytes, and returns as snprintf does: 0 if there is no such place.
#if defined(__ANDROID__)
// Only the Java API knows the app's folders.
static inline int hr_profile_default_path(char *path) { return path[0] = '\0'; }
#else
int hr_profile_default_path(char *path);
#endif
