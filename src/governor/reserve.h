// The end reserve: addresses held back under pressure and let go with the final refusal, so that
// the program has room to handle it. It is made only of what Headroom has saved.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HR_RESERVE_SIZE ((size_t)16 << 20)

size_t hr_reserve_held(void);
// What it lacks of its due: HR_RESERVE_SIZE (more, where a page for each thread may be needed), or
// a quarter of what was trimmed if that is less.
size_t hr_reserve_missing(void);
// What a memory call may take of it before the final refusal.
size_t hr_reserve_spendable(void);

// Holds what is missing, as far as free ranges go. Returns whether it is whole.
bool hr_reserve_fill(void);
// Lets go of at least `bytes`, or of all that it has.
void hr_reserve_release(size_t bytes);
// Forgets it without unmapping it.
void hr_reserve_abandon(void);
