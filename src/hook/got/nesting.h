// Notices a call that reaches a wrapper twice, as it does when another hooker holds one patched
// slot and goes on through another. A thread must be governed only once.
#pragma once

#include <stdbool.h>

// Call it once, before the governor is active.
void hr_nesting_start(void);

// False if this thread has entered already, or that cannot be recorded.
bool hr_nesting_enter(void);
void hr_nesting_leave(void);
