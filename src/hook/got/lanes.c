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

#ifdef __thumb2__
// The same in a tenth of the bytes, for the one ABI that has a limit on its size. Pushing the four
// argument registers puts all eight words in a row.
__attribute__((used, visibility("hidden"))) word hr_lane_enter(const word *w, size_t lane,
                                                               void *caller) {
  handler_function *handler = (handler_function *)lanes[lane].handler;
  return handler(lanes[lane].destination, caller, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
}

enum { LANE_BYTES = 6 };
__attribute__((visibility("hidden"))) void hr_first_lane(void);
_Static_assert(HR_LANES == 64, "the assembly repeats it");
__asm__(
    ".pushsection .text\n .syntax unified\n .thumb\n .balign 4\n"
    ".globl hr_first_lane\n .hidden hr_first_lane\n .thumb_func\n hr_first_lane: .fnstart\n"
    ".set .Llane, 0\n .rept 64\n mov.w ip, #.Llane\n b.n 1f\n .set .Llane, .Llane + 1\n .endr\n"
    "1: .pad #16\n push {r0-r3}\n .save {r4, lr}\n push {r4, lr}\n"
    "add r0, sp, #8\n mov r1, ip\n mov r2, lr\n bl hr_lane_enter\n"
    "pop {r4, lr}\n add sp, #16\n bx lr\n"
    ".fnend\n .size hr_first_lane, . - hr_first_lane\n .popsection");

static word entry_of(size_t lane) { return (word)hr_first_lane + lane * LANE_BYTES; }
#else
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

static word entry_of(size_t lane) { return (word)entries[lane]; }
#endif

uintptr_t hr_lane_for(uintptr_t handler, uintptr_t destination, bool vital) {
  size_t i = 0;
  while (i < lanes_used && (lanes[i].handler != handler || lanes[i].destination != destination))
    i++;
  if (i == lanes_used) {
    if (i == HR_LANES || (!vital && ordinary_lanes_used == HR_LANES - HR_RESERVED_LANES)) return 0;
    lanes[lanes_used++] = (struct lane){handler, destination};
    ordinary_lanes_used += !vital;
  }
  return entry_of(i);
}

uintptr_t hr_lane_destination(uintptr_t address) {
  for (size_t i = 0; i < lanes_used; i++) {
    if (entry_of(i) == address) return lanes[i].destination;
  }
  return 0;
}
