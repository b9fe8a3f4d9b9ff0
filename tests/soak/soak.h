// The native half of the soak, which both the glibc program and the JNI library are made of.
#pragma once

#include <stdatomic.h>

#include "governor/cases.h"

#define SOAK_COUNTS(X) \
  X(threads) X(overflows) X(forks) X(loads) X(allocations) X(canaries) X(canary_kb) X(reports)
#define SOAK_FIELD(name) atomic_uint name;
typedef struct {
  SOAK_COUNTS(SOAK_FIELD)
} soak_counts;

#define API(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

extern soak_counts counts;
extern atomic_bool round_over;
// Set on ART, where a native thread calls it to attach, run Java and detach. ART aborts if its own
// malloc fails, so there the soak never takes the last of the addresses itself.
extern void (*visit_java)(unsigned seed);

// A number from 0 up to, but without, `bound`.
static inline unsigned pick(unsigned *seed, size_t bound) {
  return (unsigned)((size_t)rand_r(seed) % bound);
}

// round.c. Once, first. If SOAK_INSTALL names libheadroom.so, it installs that as an app would.
void round_prepare(void);
// A round fills the space and starts the actors; its end undoes both.
void round_begin(unsigned seed);
void round_end(void);
// Waits for exited threads to be gone, and prints the round's counts as one line of NAME=VALUE.
void round_report(void);

// space.c. Fills all but `room` bytes of the space, unknown to Headroom; and empties it again.
void ballast_load(size_t room);
void ballast_drop(void);
// Puts a pattern in every free range, waits, and checks it. One thread at a time.
void plant_canaries(unsigned *seed);
// Gets a large block in one of the ways that Headroom rescues, and checks that it keeps its bytes.
void allocate_large(unsigned *seed);

// storm.c. Starts up to `most` threads of every kind, disturbs them, and sees all of them end.
void storm(unsigned *seed, unsigned most);
// Recurses within the least stack that a trim leaves, waits there, and checks its frames.
void recurse_and_wait(unsigned *seed);
// Sets the signal handlers that storms need.
void storm_prepare(void);

// errands.c. Any thread may run these, on however small a stack.
void fork_child(unsigned *seed);
void load_library(unsigned *seed);
void call_api(unsigned *seed);
void any_errand(unsigned *seed);
// Uninstalls Headroom and installs it again, unless it was preloaded.
void reinstall(unsigned *seed);
