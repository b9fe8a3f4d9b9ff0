// Under qemu-user, the files of /proc that the governor reads describe the emulator and not the
// program. qemu looks for each file under $EMULATED_ROOT first, so the program writes its own
// there. statm is left, and always shows a full space, so the governor trims sooner than it need.
// Run natively, these functions do nothing, and the kernel's files are read.
#pragma once

// A pagemap in which no page has been touched.
void publish_pagemap(void);

// The calling thread's `syscall` file, which says that it waits in the caller's frame.
void publish_waiting(void);
