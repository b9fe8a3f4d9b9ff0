// The calls of hook/calls.def, as hooks for the patcher.
#pragma once

#include "headroom.h"
#include "hook/got/patcher.h"

#define HR_ART_LIBRARY "libart.so"

// In the order of calls.def. Ends with a row that has no name.
const headroom_hook *hr_hooks_list(void);

// Hands the hooks to the patcher, and fills in hr_next. Call it once, before the rest.
void hr_hooks_define(void);

// Those that are of use on this platform.
hr_got_set hr_hooks_all(void);
// Those that governed threads depend on, for as long as they live.
hr_got_set hr_hooks_for_live_threads(void);
// Those without which, in libart, no Java thread can be governed.
hr_got_set hr_hooks_for_art(void);
// Those that WebView's loader needs once its reservation has gone.
hr_got_set hr_hooks_for_webview(void);
// Those in libc through which a failing allocation is heard of.
hr_got_set hr_hooks_for_allocator(void);
