// A library that reaches libc in each way that a linker offers. It is built in several forms.

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

pid_t victim_jump(void) { return getppid(); }

uid_t victim_address(void) {
  uid_t (*volatile function)(void) = getuid;
  return function();
}

uid_t (*victim_variable)(void) = geteuid;
static uid_t (*const table[])(void) = {geteuid, NULL}; // read-only once relocated
uid_t victim_pointer(void) { return victim_variable(); }
uid_t victim_constant(int index) { return table[index](); }
const void *victim_table(void) { return table; }

// On 32-bit ARM the offset is passed after a word of padding.
void *victim_map(off64_t offset) { return mmap64(NULL, 1, 2, 3, 4, offset); }

void *victim_next(const char *name) {
  void *volatile address = dlsym(RTLD_NEXT, name); // not a tail call
  return address;
}
