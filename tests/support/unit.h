// cmocka, and a seeded generator for property tests. SEED=n in the environment picks other cases.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static inline uint64_t random_word(void) {
  static uint64_t state;
  if (state == 0) {
    const char *seed = getenv("SEED");
    state = seed ? strtoull(seed, NULL, 10) + 1 : 1;
  }
  uint64_t z = state += 0x9e3779b97f4a7c15U; // SplitMix64
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

static inline size_t random_below(size_t bound) { return (size_t)(random_word() % bound); }
