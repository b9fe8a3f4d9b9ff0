// Headroom's C API. Every function may be called from any thread, but not from a signal handler.
//
// Link with -lheadroom. Under `headroom run` these calls reach the governor that it loaded.
#ifndef HEADROOM_H
#define HEADROOM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// The library's version, as in "0.1.0".
const char *headroom_version(void);

// Sets an option, named as its flag is without the dashes, to a value in the flag's form:
//
//   headroom_set("min-stack", "256K");
//   headroom_set("elastic", "off");
//   headroom_set("rule", "render-*=keep");   // adds to the rules
//
// Sizes and rules hold for threads that are created or named from then on. Returns 0; ENOENT if
// there is no such option; or EINVAL, with nothing changed, if the value is none of its forms.
int headroom_set(const char *name, const char *value);

typedef struct {
  uint64_t active;          // 1 if calls are being governed
  uint64_t pressure;        // 1 from the first rescue until addresses are plentiful again
  uint64_t threads;         // alive, and created while calls were being governed
  uint64_t shrunk_threads;  // those of them with less stack than they would have in calm
  uint64_t families;        // with a live thread
  uint64_t reclaimed_bytes; // what the shrunk threads lack
  uint64_t free_bytes;      // unmapped addresses within the limit; 0 if /proc cannot be read
  uint64_t trims;           // of live stacks, since the start
  uint64_t refusals;        // calls that failed in the end, since the start
} headroom_stats;

// Fills in `stats`. Pass sizeof *stats as `size`, so that later versions can add fields.
void headroom_get_stats(headroom_stats *stats, size_t size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
