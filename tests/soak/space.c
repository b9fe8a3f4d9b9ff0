// What the soak does with addresses: ballast, canaries and large blocks.
#include "os/pages.h"
#include "soak.h"

enum { MOST_RANGES = 8192, PATTERN = 0x5a };
#define LEFT_FOR_ART (12 * MB)
#define MOST_HELD_IN_BLOCKS (64 * MB)

typedef struct {
  struct {
    unsigned char *start;
    size_t size;
  } at[MOST_RANGES];
  size_t count;
} ranges;

// Takes free ranges, the largest first, by system calls that Headroom does not see.
static void take(ranges *taken, size_t total, size_t largest, size_t smallest) {
  for (size_t size = largest; size >= smallest && taken->count < MOST_RANGES;) {
    uintptr_t start = size <= total ? hr_pages_reserve(size) : 0;
    if (start == 0) {
      size /= 2;
      continue;
    }
    taken->at[taken->count].start = (unsigned char *)start;
    taken->at[taken->count++].size = size;
    total -= size;
  }
}

static void give_back(ranges *taken) {
  for (; taken->count > 0; taken->count--) {
    CHECK(munmap(taken->at[taken->count - 1].start, taken->at[taken->count - 1].size) == 0);
  }
}

static ranges ballast;

void ballast_load(size_t room) {
  hr_space space;
  CHECK(hr_space_measure(&space) && space.room > room);
  take(&ballast, (size_t)(space.room - room), 256 * MB, MB);
}

void ballast_drop(void) { give_back(&ballast); }

void plant_canaries(unsigned *seed) {
  static ranges canaries, left;
  if (visit_java) take(&left, LEFT_FOR_ART, 2 * MB, 64 * KB);
  take(&canaries, SIZE_MAX, MB, 4 * KB);
  give_back(&left);
  for (size_t i = 0; i < canaries.count; i++) {
    CHECK(mprotect(canaries.at[i].start, canaries.at[i].size, PROT_READ | PROT_WRITE) == 0);
    memset(canaries.at[i].start, PATTERN, canaries.at[i].size);
  }
  usleep(pick(seed, 40000));
  for (size_t i = 0; i < canaries.count; i++) {
    unsigned char *canary = canaries.at[i].start;
    CHECK(canary[0] == PATTERN && memcmp(canary, canary + 1, canaries.at[i].size - 1) == 0);
    counts.canaries++;
    counts.canary_kb += canaries.at[i].size / KB;
  }
  give_back(&canaries);
  usleep(pick(seed, 60000));
}

// Writes to a sample of the pages, or checks what was written.
static void stamp(unsigned char *block, size_t size, unsigned char mark, bool check) {
  for (size_t at = 0; at<size; at += size> MB ? 60 * KB : 4 * KB) {
    if (check) CHECK(block[at] == mark);
    block[at] = mark;
  }
}

static void use_mapping(unsigned *seed, size_t size, unsigned char mark) {
  void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return;
  stamp(start, size, mark, false);
  usleep(pick(seed, 10000));
  void *moved = mremap(start, size, size + size / 2, MREMAP_MAYMOVE);
  if (moved != MAP_FAILED) start = moved;
  stamp(start, size, mark, true);
  CHECK(munmap(start, moved != MAP_FAILED ? size + size / 2 : size) == 0);
  counts.allocations++;
}

static void use_block(unsigned *seed, size_t size, unsigned char mark) {
  void *block = pick(seed, 2) ? malloc(size) : aligned_alloc(4 * KB, size);
  if (block == NULL) return;
  stamp(block, size, mark, false);
  usleep(pick(seed, 10000));
  void *moved = realloc(block, size + size / 2 + 1);
  if (moved != NULL) block = moved;
  stamp(block, size, mark, true);
  free(block);
  counts.allocations++;
}

void allocate_large(unsigned *seed) {
  static atomic_size_t held;
  size_t size = (64 * KB << pick(seed, 10)) + 4 * KB * pick(seed, 16);
  if (atomic_fetch_add(&held, size) + size <= MOST_HELD_IN_BLOCKS) {
    (pick(seed, 2) ? use_mapping : use_block)(seed, size, (unsigned char)(1 + pick(seed, 255)));
  }
  held -= size;
}
