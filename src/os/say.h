// The library's few lines on standard error.
#pragma once

// `headroom run` puts the identity of its own standard error here. A child whose parent captures
// its errors then adds nothing to them.
#define HR_SAY_VARIABLE "HEADROOM_STDERR"
enum { HR_SAY_IDENTITY_SIZE = 40 };

// Writes text that tells the file on descriptor 2 from any other.
void hr_say_identify(char identity[HR_SAY_IDENTITY_SIZE]);

// Notes the one file that may be written to: that of HR_SAY_VARIABLE, or else descriptor 2's.
void hr_say_start(void);

// Writes "headroom: MESSAGE", with anything but printable ASCII as '?'. It writes nothing if
// descriptor 2 has become another file or would block, raises no signal and allocates nothing.
void hr_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
