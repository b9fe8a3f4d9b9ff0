// Sums an address map by kind of use. It allocates nothing, so a failing call may use it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "inspect/maps.h"

typedef enum {
  HR_USE_STACKS,
  HR_USE_JAVA_HEAP,
  HR_USE_NATIVE_HEAP,
  HR_USE_GRAPHICS,
  HR_USE_CODE,
  HR_USE_WEBVIEW,
  HR_USE_ARENAS, // the 64 MB reservations of 64-bit glibc's malloc
  HR_USE_OTHER,
  HR_USE_KINDS
} hr_use;

// "Java heap", for people, and "java_heap", for JSON.
const char *hr_use_label(hr_use use);
const char *hr_use_key(hr_use use);

typedef struct {
  hr_address start, size;
} hr_range;

enum { HR_LARGEST_FREE = 5 };

// Starts as all zeros, but for the three optional fields on top.
typedef struct {
  hr_range java_heap; // where a heap that has no name in the map lies, such as HotSpot's
  bool cut_off;       // the map's end is missing, so what follows its last mapping is not free
  struct {
    // Told of every mapped byte once, in order, as soon as its kind is certain.
    void (*visit)(hr_range range, hr_use use, void *context);
    void *context;
  } observer;

  // The results, whole after hr_address_space_finish(). Sizes are in bytes.
  hr_address used[HR_USE_KINDS], total;
  hr_address ceiling; // where the process's addresses end, judged from its highest mapping
  hr_address free;    // unmapped below the ceiling, less what the kernel never hands out
  hr_range largest_free[HR_LARGEST_FREE]; // largest first; unused entries have size 0
  size_t mappings;
  size_t thread_stacks;          // without the main thread's, and without signal stacks
  hr_address thread_stack_bytes; // of those, guards included
  hr_address java_main_space;    // the part of the Java heap that a clamp can shrink
  hr_address webview_reserved;   // the part of WebView's reservation that nothing has loaded into
  bool webview_loaded;

  // Private: an unnamed mapping's kind shows only from its neighbours.
  hr_address end;
  hr_range guard, body;
  hr_use last_use;
} hr_address_space;

// Adds the next mapping. They must come in rising order; any part that does not is left out.
void hr_address_space_add(hr_address_space *space, const hr_mapping *mapping);

// Completes the results, once, after the last mapping.
void hr_address_space_finish(hr_address_space *space);

// Adds each mapping in the maps file at `path`, and finishes. Returns 0, or a negated errno.
int hr_address_space_read(hr_address_space *space, const char *path);

static inline bool hr_address_space_is_32_bit(const hr_address_space *space) {
  return space->ceiling <= UINT32_MAX;
}
