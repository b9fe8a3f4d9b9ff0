#include "inspect/call_kind.h"

#include <string.h>

// A 64-bit program also looks at 32-bit ones, whose numbers its own headers do not have. Each list
// has the calls from HR_CALL_FUTEX to HR_CALL_RESUMED, in that order, and then the I/O calls: the
// read, write, open, sync, splice, lock, socket, poll, select, epoll, aio and io_uring families.
enum { NONE = UINT16_MAX, NAMED_CALLS = HR_CALL_RESUMED - HR_CALL_FUTEX + 1 };

// clang-format off
#if defined(__x86_64__) || defined(__i386__)
static const uint16_t calls32[] = {
    240, 422, 162, 267, 407, 0,
    3, 4, 5, 54, 55, 82, 102, 118, 142, 143, 145, 146, 148, 168, 180, 181, 187, 221, 239, 247, 256,
    295, 308, 309, 313, 319, 333, 334, 337, 345, 362, 364, 369, 370, 371, 372, 413, 414, 417, 426,
    441};
static const uint16_t calls64[] = {
    202, NONE, 35, 230, NONE, 219,
    0, 1, 2, 7, 16, 17, 18, 19, 20, 23, 40, 42, 43, 44, 45, 46, 47, 72, 73, 74, 75, 208, 232, 257,
    270, 271, 275, 281, 288, 295, 296, 299, 307, 426, 441};
#else
static const uint16_t calls32[] = {
    240, 422, 162, 265, 407, 0,
    3, 4, 5, 54, 55, 118, 142, 143, 145, 146, 148, 168, 180, 181, 187, 221, 239, 245, 252, 283, 285,
    289, 290, 291, 292, 296, 297, 322, 335, 336, 340, 346, 361, 362, 365, 366, 374, 413, 414, 417,
    426, 441};
static const uint16_t calls64[] = {
    98, NONE, 101, 115, NONE, 128,
    4, 22, 25, 29, 32, 56, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 76, 82, 83, 202, 203, 206,
    207, 211, 212, 242, 243, 269, 426, 441};
#endif
// clang-format on

hr_call_kind hr_call_kind_of(hr_word number, unsigned word_size) {
  const uint16_t *calls = word_size == 4 ? calls32 : calls64;
  size_t count = (word_size == 4 ? sizeof calls32 : sizeof calls64) / sizeof *calls;
  for (size_t i = 0; i < count; i++) {
    if (calls[i] == number) return i < NAMED_CALLS ? (hr_call_kind)(HR_CALL_FUTEX + i) : HR_CALL_IO;
  }
  return HR_CALL_OTHER;
}

hr_call_kind hr_call_kind_by_function(const char *function) {
  static const char io_words[][8] = {"poll", "select", "pipe",   "read",  "sock",
                                     "sk_",  "unix_",  "binder", "woken", "packets"};
  if (strstr(function, "futex") || strstr(function, "rt_mutex")) return HR_CALL_FUTEX;
  if (strstr(function, "nanosleep")) return HR_CALL_NANOSLEEP;
  for (size_t i = 0; i < sizeof io_words / sizeof *io_words; i++) {
    if (strstr(function, io_words[i])) return HR_CALL_IO;
  }
  return HR_CALL_OTHER;
}
