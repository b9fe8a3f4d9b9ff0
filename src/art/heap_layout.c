#include "art/heap_layout.h"

#include <elf.h>
#include <link.h>
#include <string.h>

#include "art/java.h"
#include "art/jni_table.h"
#include "os/pages.h"

// How far to look, in words: well beyond where ART 8 to 16 have these.
enum {
  RUNTIME_TO_HEAP = 320,
  HEAP_TO_LIMITS = 192,
  LIMITS_TO_ALLOCATED = 64,
  LIMITS_TO_SPACE = 320,
  SPACE_TO_MAP = 48,
};
enum { MOST_READINGS = 200, WITNESS_ARRAY = 64 << 10 };

void hr_read_words(uintptr_t *words, uintptr_t address, size_t count) {
  memset(words, 0, count * sizeof *words);
  if (address >= hr_page_size() && address % sizeof address == 0) {
    hr_pages_read(words, address, count * sizeof *words); // it stops at the first bad page
  }
}

static size_t ask(void *env, const hr_heap_layout *layout, void *method) {
  return (size_t)HR_JNI(env, CALL_LONG_METHOD_A, int64_t, void *, void *, void *)(
      env, layout->runtime, method, NULL);
}

size_t hr_heap_total_memory(void *env, const hr_heap_layout *layout) {
  return ask(env, layout, layout->total_memory);
}

// A MemMap says twice where it begins and how long it is. It is a member of its space from ART 10,
// and behind a pointer before.
static hr_word *find_map(uintptr_t address, uintptr_t begin, size_t size) {
  const uintptr_t wanted[] = {begin, size, begin, size};
  uintptr_t words[SPACE_TO_MAP / 2];
  hr_read_words(words, address, SPACE_TO_MAP / 2);
  for (size_t i = 0; i + 4 <= SPACE_TO_MAP / 2; i++) {
    if (memcmp(&words[i], wanted, sizeof wanted) == 0) return (hr_word *)address + i;
  }
  return NULL;
}

// Finds the largest space among the pointers that follow the limits.
static void find_space(hr_heap_layout *layout) {
  uintptr_t pointers[LIMITS_TO_SPACE], words[SPACE_TO_MAP / 2];
  size_t largest = 0;
  hr_read_words(pointers, (uintptr_t)layout->limits, LIMITS_TO_SPACE);
  for (size_t p = 0; p < LIMITS_TO_SPACE; p++) {
    hr_read_words(words, pointers[p], SPACE_TO_MAP / 2);
    for (size_t i = 0; i + HR_LIMIT + 1 < SPACE_TO_MAP / 2; i++) {
      const uintptr_t *space = &words[i];
      size_t size = space[HR_LIMIT] - space[HR_BEGIN];
      if (space[HR_BEGIN] == 0 || (space[HR_BEGIN] | size) % hr_page_size() != 0 ||
          space[HR_END] - space[HR_BEGIN] > size || size <= largest) {
        continue;
      }
      hr_word *found = (hr_word *)pointers[p] + i;
      hr_word *map = find_map((uintptr_t)&found[HR_LIMIT + 1], space[HR_BEGIN], size);
      if (map == NULL) map = find_map(space[HR_LIMIT + 1], space[HR_BEGIN], size);
      if (map == NULL) continue;
      largest = size;
      layout->space = found;
      layout->map = map;
    }
  }
}

// The word after a JavaVM's function table is art::Runtime, which points to the heap. Returns the
// number of places that look like its limits and have a space beside them.
static unsigned find_limits(size_t max_memory, hr_heap_layout *layout) {
  uintptr_t pointers[RUNTIME_TO_HEAP], words[HEAP_TO_LIMITS];
  unsigned matches = 0;
  hr_read_words(pointers, ((uintptr_t *)hr_java_vm())[1], RUNTIME_TO_HEAP);
  for (size_t p = 0; p < RUNTIME_TO_HEAP; p++) {
    hr_read_words(words, pointers[p], HEAP_TO_LIMITS);
    for (size_t i = 0; i + HR_GROWTH_LIMIT < HEAP_TO_LIMITS; i++) {
      size_t capacity = words[i + HR_CAPACITY];
      if (words[i + HR_GROWTH_LIMIT] != max_memory || capacity < max_memory ||
          capacity % hr_page_size() != 0) {
        continue;
      }
      hr_heap_layout found = *layout;
      found.limits = (hr_word *)pointers[p] + i;
      found.space = NULL;
      if (found.limits != layout->limits) find_space(&found);
      if (found.space != NULL && matches++ == 0) *layout = found;
      if (found.space != NULL || found.limits == layout->limits) break; // others may equal them
    }
  }
  return matches;
}

// The only write before the heap is confirmed, and it is undone at once.
static bool limit_is_followed(void *env, const hr_heap_layout *layout, void *max_memory) {
  hr_word *word = &layout->limits[HR_GROWTH_LIMIT];
  uintptr_t limit = *word, tried = limit - hr_page_size();
  *word = tried;
  bool followed = ask(env, layout, max_memory) == tried;
  __atomic_compare_exchange_n(word, &tried, limit, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return followed;
}

// The one word that equals the heap's use at two different values. Other threads may be allocating,
// so a reading counts only if some word held that value both before and after it.
static hr_word *find_allocated(void *env, const hr_heap_layout *layout, void *free_memory) {
  uint64_t candidates = UINT64_MAX;
  size_t first_use = 0;
  for (int reading = 0; reading < MOST_READINGS; reading++) {
    uintptr_t before[LIMITS_TO_ALLOCATED], after[LIMITS_TO_ALLOCATED];
    hr_read_words(before, (uintptr_t)layout->limits, LIMITS_TO_ALLOCATED);
    size_t use = hr_heap_total_memory(env, layout) - ask(env, layout, free_memory);
    hr_read_words(after, (uintptr_t)layout->limits, LIMITS_TO_ALLOCATED);
    uint64_t equal = 0;
    for (size_t i = LIMITS_TO_ALLOCATED; i-- > 0;) {
      equal = equal << 1 | (before[i] == use && after[i] == use);
    }
    if (use != 0 && (candidates & equal) == 0) continue;
    if (use != 0) candidates &= equal;
    if (first_use != 0 && use != first_use && (candidates & (candidates - 1)) == 0) {
      return layout->limits + __builtin_ctzll(candidates);
    }
    if (first_use == 0) first_use = use;
    void *array = HR_JNI(env, NEW_BYTE_ARRAY, void *, int32_t)(env, WITNESS_ARRAY);
    HR_JNI(env, EXCEPTION_CLEAR, void)(env);
    HR_JNI(env, DELETE_LOCAL_REF, void, void *)(env, array);
  }
  return NULL;
}

typedef ElfW(Phdr) segment;

// Whether `size` bytes lie in a loaded segment that has exactly these PF_ flags.
static bool lies_in(const hr_object *art, uint32_t flags, uintptr_t address, size_t size) {
  for (const segment *s = art->headers, *end = s + art->header_count; s < end; s++) {
    uintptr_t offset = address - art->bias - s->p_vaddr;
    if (s->p_type == PT_LOAD && s->p_flags == flags && offset < s->p_memsz) {
      return size <= s->p_memsz - offset;
    }
  }
  return false;
}

// The function is not exported from ART 15, and the Java method is hidden from apps. What is left
// is the entry with which libart registers it: its name, its signature and itself.
static uintptr_t find_clamp(const hr_object *art, uint32_t text_flags) {
  static const char name[] = "clampGrowthLimit", signature[] = "()V";
  for (const segment *s = art->headers, *end = s + art->header_count; s < end; s++) {
    if (s->p_type != PT_LOAD || (s->p_flags & PF_W) == 0) continue;
    const uintptr_t *entry = (const uintptr_t *)((art->bias + s->p_vaddr) & -sizeof *entry);
    for (size_t left = s->p_filesz / sizeof *entry; left >= 3; left--, entry++) {
      if (lies_in(art, text_flags, entry[1], sizeof signature) &&
          lies_in(art, text_flags, entry[0], sizeof name) &&
          memcmp((const char *)entry[1], signature, sizeof signature) == 0 &&
          memcmp((const char *)entry[0], name, sizeof name) == 0 && entry[2] > art->start &&
          entry[2] < art->end) {
        return entry[2];
      }
    }
  }
  return 0;
}

const char *hr_heap_layout_find(void *env, const hr_object *art, hr_heap_layout *layout) {
  static const char class[] = "java/lang/Runtime", to_long[] = "()J";
  uintptr_t clamp = find_clamp(art, PF_R);
  if (clamp == 0) clamp = find_clamp(art, PF_R | PF_X); // older linkers put strings beside code
  if (clamp == 0) return "this ART has no clamp";

  *layout = (hr_heap_layout){
      .clamp = (void (*)(void *, void *))clamp,
      .runtime = hr_java_call(env, NULL, class, "getRuntime", "()Ljava/lang/Runtime;"),
      .total_memory = hr_java_method(env, class, "totalMemory", to_long),
  };
  void *max_memory = hr_java_method(env, class, "maxMemory", to_long);
  void *free_memory = hr_java_method(env, class, "freeMemory", to_long);
  if (layout->runtime && layout->total_memory && max_memory && free_memory &&
      find_limits(ask(env, layout, max_memory), layout) == 1) {
    layout->allocated = find_allocated(env, layout, free_memory);
  }
  return layout->allocated != NULL && limit_is_followed(env, layout, max_memory)
             ? NULL
             : HR_HEAP_UNVERIFIED;
}
