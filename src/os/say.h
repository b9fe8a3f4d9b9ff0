// The library's few lines on standard error.
#pragma once

// Notes which file descriptor 2 is.
void hr_say_start(void);

// Writes "headroom: MESSAGE", with anything but printable ASCII as '?'. It writes nothing if
// descriptor 2 has become another file or would block, raises no signal and allocates nothing.
void hr_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
