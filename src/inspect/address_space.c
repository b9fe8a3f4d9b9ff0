#include "inspect/address_space.h"

#include <string.h>

#define KB ((hr_address)1 << 10)
#define MB ((hr_address)1 << 20)

static const hr_address lowest_address = 64 * KB; // vm.mmap_min_addr
static const hr_address main_stack_gap = 1 * MB;  // the kernel keeps this free below [stack]
static const hr_address largest_guard =
    128 * KB; // libc's, the runtime's and a neighbour's together
static const hr_address largest_guard_gap = 4 * KB; // on glibc, ART protects a page above that
static const hr_address smallest_stack = 48 * KB;   // signal stacks are smaller
static const hr_address largest_stack = 128 * MB;   // a larger guarded mapping is taken for data
static const hr_address largest_bss = 1 * MB; // a larger one has probably merged with a heap block
static const hr_address arena_size = 64 * MB; // HEAP_MAX_SIZE in 64-bit glibc
static const hr_address art_heap_start = 300 * MB; // where ART asks for its main space

const char *hr_use_label(hr_use use) {
  static const char labels[HR_USE_KINDS][12] = {"stacks", "Java heap", "native heap", "graphics",
                                                "code",   "WebView",   "arenas",      "other"};
  return labels[use];
}

const char *hr_use_key(hr_use use) {
  static const char keys[HR_USE_KINDS][12] = {"stacks", "java_heap", "native_heap", "graphics",
                                              "code",   "webview",   "arenas",      "other"};
  return keys[use];
}

// A mapping is of the first kind that has a word in its name. Words end with '|'.
static const struct {
  hr_use use;
  const char *words;
} rules[] = {
    {HR_USE_STACKS,
     "[stack|stack_and_tls|thread stack|signal stack|call stack|bionic TLS|"
     "pool worker|"},
    {HR_USE_WEBVIEW, "libwebview|libmonochrome|.webview|.trichrome|/WebView|partition_alloc|"},
    {HR_USE_CODE, "-code-cache|jit-cache|jit-zygote|dalvik-cache|dalvik-classes|dalvik-DEX|.bss]|"},
    {HR_USE_OTHER, "LinearAlloc|ref table|CompilerMetadata|thread local mark|"},
    {HR_USE_JAVA_HEAP, "dalvik-|"},
    {HR_USE_NATIVE_HEAP, "[heap]|libc_malloc|scudo:|jemalloc|GWP-ASan|glibc: malloc|mimalloc|"},
    {HR_USE_GRAPHICS,
     "kgsl|/dev/mali|/dev/dri/|/dev/nv|pvrsrvkm|pvr_sync|dmabuf|gralloc|/dev/ion|"},
    {HR_USE_CODE, ".so|.oat|.odex|.vdex|.dex|.art|.jar|.apk|.jsa|/bin/|/lib/modules|[vdso]|"},
};

static bool has_word(const hr_mapping *mapping, const char *words) {
  for (const char *end; (end = strchr(words, '|')) != NULL; words = end + 1) {
    if (memmem(mapping->name, mapping->name_length, words, (size_t)(end - words))) return true;
  }
  return false;
}

static hr_use use_by_name(const hr_mapping *mapping) {
  for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
    if (has_word(mapping, rules[i].words)) return rules[i].use;
  }
  return mapping->access & HR_MAP_EXECUTE ? HR_USE_CODE : HR_USE_OTHER;
}

static void count(hr_address_space *space, hr_range range, hr_use use) {
  if (range.size == 0) return;
  space->used[use] += range.size;
  space->total += range.size;
  space->last_use = use;
  if (space->observer.visit) space->observer.visit(range, use, space->observer.context);
}

// Counts the held guard and the held unnamed writable mapping above it; either may be missing.
static void settle(hr_address_space *space) {
  hr_range guard = space->guard, body = space->body;
  space->guard = space->body = (hr_range){0};
  if (guard.size > 0 && body.size >= smallest_stack && body.size <= largest_stack) {
    space->thread_stacks++;
    space->thread_stack_bytes += guard.size + body.size;
    count(space, (hr_range){guard.start, guard.size + body.size}, HR_USE_STACKS);
    return;
  }
  count(space, guard, space->last_use == HR_USE_STACKS ? HR_USE_STACKS : HR_USE_OTHER);
  bool is_bss = space->last_use == HR_USE_CODE && body.size <= largest_bss;
  count(space, body, is_bss ? HR_USE_CODE : HR_USE_NATIVE_HEAP);
}

static void add_free(hr_address_space *space, hr_address end) {
  hr_address start = space->end > lowest_address ? space->end : lowest_address;
  if (end <= start) return;
  hr_range range = {start, end - start};
  space->free += range.size;
  for (size_t i = 0; i < HR_LARGEST_FREE; i++) {
    if (range.size <= space->largest_free[i].size) continue;
    hr_range smaller = space->largest_free[i];
    space->largest_free[i] = range;
    range = smaller;
  }
}

// An arena is an aligned block whose writable start is followed by its inaccessible rest. The
// kernel may have merged either part with a neighbour. Returns what is left of `rest`.
static hr_range take_arena(hr_address_space *space, hr_range rest) {
  hr_address start = rest.start - rest.start % arena_size, end = start + arena_size;
  if (space->body.size == 0 || start <= UINT32_MAX || start == rest.start ||
      start < space->body.start || end - rest.start > rest.size) {
    return rest;
  }
  space->body.size = start - space->body.start;
  settle(space);
  count(space, (hr_range){start, arena_size}, HR_USE_ARENAS);
  return (hr_range){end, rest.size - (end - rest.start)};
}

static void add_inaccessible(hr_address_space *space, hr_range range) {
  range = take_arena(space, range);
  if (range.size == 0) return;
  if (space->guard.size > 0 && space->body.size <= largest_guard_gap) {
    space->guard.size += space->body.size;
    space->body.size = 0;
  }
  if (space->body.size > 0 || space->guard.size + range.size > largest_guard) settle(space);
  if (range.size > largest_guard) {
    count(space, range, HR_USE_OTHER);
  } else if (space->guard.size > 0) {
    space->guard.size += range.size;
  } else {
    space->guard = range;
  }
}

static void add_named(hr_address_space *space, hr_range range, const hr_mapping *mapping) {
  hr_use use = use_by_name(mapping);
  if (use == HR_USE_STACKS && space->body.size == 0) {
    space->last_use = use; // the held guard is this stack's
    if (has_word(mapping, "[stack:|stack_and_tls:|") && !has_word(mapping, ":main]|") &&
        mapping->access != 0 && range.size >= smallest_stack) {
      space->thread_stacks++;
      space->thread_stack_bytes += space->guard.size + range.size;
    }
  }
  settle(space);
  count(space, range, use);
  if (use == HR_USE_JAVA_HEAP && has_word(mapping, "main space|dalvik-heap|")) {
    space->java_main_space += range.size;
  } else if (use == HR_USE_WEBVIEW && has_word(mapping, "reservation|")) {
    space->webview_reserved += range.size;
  } else if (use == HR_USE_WEBVIEW && (mapping->access & HR_MAP_EXECUTE) &&
             !has_word(mapping, "_loader.so|")) {
    space->webview_loaded = true;
  }
}

// Kernels without names for anonymous memory show ART's heap as an unbroken run at its address.
static bool is_unnamed_java_heap(hr_address_space *space, hr_range range) {
  hr_range *heap = &space->java_heap;
  bool extends = heap->start == art_heap_start && range.start == heap->start + heap->size &&
                 range.size % (256 * KB) == 0; // whole regions
  if (extends || (heap->size == 0 && range.start == art_heap_start)) {
    *heap = (hr_range){art_heap_start, heap->size + range.size};
    space->java_main_space += range.size;
  }
  return range.start - heap->start < heap->size;
}

void hr_address_space_add(hr_address_space *space, const hr_mapping *mapping) {
  hr_address start = mapping->start > space->end ? mapping->start : space->end;
  if (mapping->end <= start) return;
  hr_range range = {start, mapping->end - start};
  space->mappings++;
  if (start > space->end) {
    settle(space);
    space->last_use = HR_USE_OTHER;
  }
  if (has_word(mapping, "[vsyscall]|[vectors]|[kuserhelpers]|")) { // above the ceiling
    settle(space);
    count(space, range, HR_USE_OTHER);
    return;
  }
  bool gap_below = start > main_stack_gap && has_word(mapping, "[stack]|");
  add_free(space, gap_below ? start - main_stack_gap : start);
  space->end = mapping->end;

  unsigned access = mapping->access;
  if (mapping->name_length > 0 && !has_word(mapping, "thread stack guard|")) {
    add_named(space, range, mapping);
  } else if (is_unnamed_java_heap(space, range)) {
    settle(space);
    count(space, range, HR_USE_JAVA_HEAP);
  } else if (access == 0) {
    add_inaccessible(space, range);
  } else if ((access & ~(unsigned)HR_MAP_EXECUTE) ==
             (HR_MAP_READ | HR_MAP_WRITE)) { // stacks may be executable
    if (space->body.size > 0) settle(space);
    space->body = range;
  } else {
    settle(space);
    count(space, range, access & HR_MAP_EXECUTE ? HR_USE_CODE : HR_USE_OTHER);
  }
}

void hr_address_space_finish(hr_address_space *space) {
  // 32-bit ARM and x86 kernels, a 32-bit process on a 64-bit kernel, then 39, 47 and 48 bits.
  static const hr_address ceilings[] = {
    0xbf000000,
    0xc0000000,
    0xffff0000,
    0xfffff000,
#if !HR_IN_LIBRARY || UINTPTR_MAX > UINT32_MAX
    1ULL << 39,
    1ULL << 47,
    1ULL << 48,
#endif
    (hr_address)-1
  };
  settle(space);
  const hr_address *ceiling = ceilings;
  while (*ceiling < space->end) ceiling++;
  space->ceiling = *ceiling;
  if (!space->cut_off) add_free(space, *ceiling);
}

static bool add_visited(const hr_mapping *mapping, void *space) {
  hr_address_space_add(space, mapping);
  return true;
}

int hr_address_space_read(hr_address_space *space, const char *path) {
  int error = hr_maps_each(path, add_visited, space);
  hr_address_space_finish(space);
  return error;
}
