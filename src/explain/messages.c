#include "explain/messages.h"

#include <string.h>
#include <strings.h>

// The table's short names for sets of causes.
#define TASKS HR_ONLY(HR_FAULT_TASK_LIMIT)
#define MAPS HR_ONLY(HR_FAULT_MAP_COUNT)
#define FDS HR_ONLY(HR_FAULT_FD_LIMIT)
#define COMMIT HR_ONLY(HR_FAULT_COMMIT_LIMIT)
#define FILTER HR_ONLY(HR_FAULT_SECCOMP)
#define HEAP HR_ONLY(HR_FAULT_JAVA_HEAP)
#define OVERFLOW HR_ONLY(HR_FAULT_STACK_OVERFLOW)
#define CYCLE HR_ONLY(HR_FAULT_DEADLOCK)
#define DEX HR_ONLY(HR_FAULT_CROSSED_DEX)
#define SPACE HR_ONLY(HR_FAULT_ADDRESS_SPACE)
#define ADDRESSES (SPACE | HR_ONLY(HR_FAULT_FRAGMENTATION))
#define MAPPING (ADDRESSES | MAPS | COMMIT)
#define NEW_THREAD (MAPPING | TASKS)
#define ANY_REFUSAL (NEW_THREAD | FILTER)

#define ROW(from, text, set, usual, sense, ...) \
  {.pattern = (text),                           \
   .meaning = (sense),                          \
   .runtime = HR_RUNTIME_##from,                \
   .causes = (set),                             \
   .likely = HR_FAULT_##usual,                  \
   __VA_ARGS__},
#define THREAD(...) ROW(__VA_ARGS__, .of_thread = true)
#define THREAD_HINT(...) ROW(__VA_ARGS__, .of_thread = true, .is_hint = true)
#define FAILURE(...) ROW(__VA_ARGS__, .of_thread = false)
#define HINT(...) ROW(__VA_ARGS__, .is_hint = true)
#define LOOKALIKE(runtime, pattern, meaning) FAILURE(runtime, pattern, 0, NONE, meaning)
#define RESCUE(pattern, risk, meaning) \
  ROW(HEADROOM, pattern, SPACE, NONE, meaning, .survived = true, .risks = (risk))
#define SHRUNK(pattern, causes, risk, meaning) \
  ROW(HEADROOM, pattern, causes, NONE, meaning, .risks = (risk))

const hr_message hr_messages[] = {
#include "explain/messages.def"
};
enum { MESSAGES = sizeof hr_messages / sizeof *hr_messages };
const size_t hr_message_count = MESSAGES;
_Static_assert(MESSAGES <= (int)HR_MOST_MESSAGES, "a row's number must fit in a byte");

// What an errno adds. One in another language adds nothing.
static const struct {
  const char *words;
  hr_faults means, excludes;
  bool glibc_only;
} errors[] = {
    {"Too many open files", .means = FDS},
    {"EMFILE", .means = FDS},
    {"Operation not permitted", .means = FILTER},
    {"EPERM", .means = FILTER},
    {"Function not implemented", .means = FILTER},
    {"ENOSYS", .means = FILTER},
    {"Resource temporarily unavailable", .excludes = FILTER, .glibc_only = true},
    {"Cannot allocate memory", .excludes = FILTER, .glibc_only = true},
    {"Try again", .excludes = FILTER},
    {"EAGAIN", .excludes = FILTER},
    {"Out of memory", .excludes = FILTER},
    {"ENOMEM", .excludes = FILTER},
};
enum { ERRORS = sizeof errors / sizeof *errors };

static size_t error_of(const hr_captures *captures) {
  hr_captures unused;
  size_t i = 0;
  while (i < ERRORS && !hr_pattern_starts(errors[i].words, captures->error, &unused)) i++;
  return i;
}

bool hr_message_is_from_glibc(const hr_captures *captures) {
  size_t error = error_of(captures);
  return error < ERRORS && errors[error].glibc_only;
}

hr_faults hr_message_causes(const hr_message *message, const hr_captures *captures) {
  enum { ROUNDING = 1 << 20 };
  uint64_t request = captures->numbers[0], heap_room = captures->numbers[1];
  // ART words a large object's failed mmap as a full heap, but then says that it had room.
  if (heap_room > ROUNDING && heap_room - ROUNDING > request) return message->causes | ADDRESSES;
  size_t error = error_of(captures);
  if (error == ERRORS) return message->causes;
  // ART's mmap messages can carry a stale EPERM, which only a refused thread makes meaningful.
  if (errors[error].means == FDS || (errors[error].means && message->of_thread)) {
    return errors[error].means;
  }
  return message->causes & ~errors[error].excludes;
}

// The sieve looks at four bytes in every eight. Wherever an anchor lies in a line, one of its first
// eight 4-grams falls on such a place, so the table holds those.
enum { GRAM = 4, STRIDE = HR_SHORTEST_ANCHOR - GRAM + 1, HASH_BITS = 15 };

static struct {
  bool built;
  hr_text anchors[MESSAGES];
  uint16_t first[1 << HASH_BITS]; // a gram's number is 1 + row * STRIDE + offset; 0 ends a chain
  uint16_t next[1 + MESSAGES * STRIDE];
} sieve;

static uint32_t hash_gram(const char *at) {
  uint32_t gram;
  memcpy(&gram, at, sizeof gram);
  return (gram | 0x20202020U) * 0x9e3779b1U >> (32 - HASH_BITS);
}

static void build_sieve(void) {
  for (size_t row = 0; row < MESSAGES; row++) {
    sieve.anchors[row] = hr_pattern_anchor(hr_messages[row].pattern);
    for (size_t offset = 0; offset < STRIDE; offset++) {
      uint16_t *first = &sieve.first[hash_gram(sieve.anchors[row].at + offset)];
      sieve.next[1 + row * STRIDE + offset] = *first;
      *first = (uint16_t)(1 + row * STRIDE + offset);
    }
  }
  sieve.built = true;
}

static bool anchor_is_at(hr_text anchor, hr_text line, size_t start) {
  if (start > line.length || anchor.length > line.length - start) return false;
  size_t last = anchor.length - 1;
  return (line.at[start + last] | 0x20) == (anchor.at[last] | 0x20) &&
         strncasecmp(line.at + start, anchor.at, anchor.length) == 0;
}

const hr_message *hr_message_find(hr_text line, hr_captures *captures) {
  enum { WORD_BITS = 64, WORDS = MESSAGES / WORD_BITS + 1 };
  if (!sieve.built) build_sieve();
  uint64_t anchored[WORDS] = {0};
  for (size_t at = STRIDE - 1; at + GRAM <= line.length; at += STRIDE) {
    for (size_t gram = sieve.first[hash_gram(line.at + at)]; gram != 0; gram = sieve.next[gram]) {
      size_t row = (gram - 1) / STRIDE, offset = (gram - 1) % STRIDE;
      if (anchor_is_at(sieve.anchors[row], line, at - offset)) {
        anchored[row / WORD_BITS] |= (uint64_t)1 << row % WORD_BITS;
      }
    }
  }
  for (size_t word = 0; word < WORDS; word++) {
    for (uint64_t rows = anchored[word]; rows != 0; rows &= rows - 1) {
      const hr_message *message = &hr_messages[word * WORD_BITS + (size_t)__builtin_ctzll(rows)];
      if (hr_pattern_find(message->pattern, line, captures)) return message;
    }
  }
  return NULL;
}
