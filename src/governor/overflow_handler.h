// The handlers that see a crash first, and pass it on to whoever would have had it.
#pragma once

// Installs them, or puts SIGSEGV's back in front of one that has come since. Call it only once
// Headroom has acted, and without the lock.
void hr_overflow_handlers_install(void);
