// What installing does for the heap and WebView rungs. Callers take turns.
#pragma once

#include <stdbool.h>

// Whether the allocator's own mappings reach the wrappers, which it tries out. Call it after the
// hooks are placed and before the governor is active.
bool hr_allocator_is_heard(void);

// Has the heap examined while the hooks are being placed, unless that would change it.
void hr_large_rungs_prepare(void);

// Starts those rungs that this process has, once the hooks are placed: by the app, if `by_caller`.
void hr_large_rungs_start(bool by_caller);

// Stops them. Returns whether WebView's loader must stay hooked.
bool hr_large_rungs_stop(void);
