#include "hook/got/lanes.h"

#include <stddef.h>

// On all four processors a caller clears up its own arguments, so a function can be passed more
// words than it takes. Putting two in front keeps 64-bit arguments aligned on 32-bit ARM.
typedef uintptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h
#define ARGUMENTS a, b, c, d, e, f, g, h
typedef word handler_function(word destination, void *caller, PARAMETERS);

static struct lane { word handler, destination; } lanes[HR_LANES];
static size_t lanes_used, ordinary_lanes_used;

static word enter(PARAMETERS, const struct lane *lane, void *caller) {
  return ((handler_function *)lane->handler)(lane->destination, caller, ARGUMENTS);
}

// clang-format off
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_OCTAL(X) \
  EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) \
  EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
// clang-format on

#define DEFINE(n)                                                    \
  static word lane_##n(PARAMETERS) {                                 \
    return enter(ARGUMENTS, &lanes[n], __builtin_return_address(0)); \
  }
EACH_OCTAL(DEFINE)

#define LIST(n) lane_##n,
static word (*const entries[HR_LANES])(PARAMETERS) = {EACH_OCTAL(LIST)};

uintptr_t hr_lane_for(uintptr_t handler, uintptr_t destination, bool vital) {
  size_t i = 0;
  while (i < lanes_used && (lanes[i].handler != handler || lanes[i].destination != destination))
    i++;
  if (i == lanes_used) {
    if (i == HR_LANES || (!vital && ordinary_lanes_used == HR_LANES - HR_RESERVED_LANES)) return 0;
    lanes[lanes_used++] = (struct lane){handler, destination};
    ordinary_lanes_used += !vital;
  }
  return (uintptr_t)entries[i];
}

uintptr_t hr_lane_destination(uintptr_t address) {
  for (size_t i = 0; i < lanes_used; i++) {
    if ((uintptr_t)entries[i] == address) return lanes[i].destination;
  }
  return 0;
}
