#include "art/webview.h"

#include <stdatomic.h>
#include <string.h>

#include "governor/large.h"
#include "inspect/maps.h"
#include "os/pages.h"

// Android reserves 100 MB or more, unless WebView's own size tells it that less will do.
#define LEAST_RESERVATION (16 * HR_MB)

// The beginning of android_dlextinfo, which has been the same since Android 5.
typedef struct {
  uint64_t flags;
  void *address;
  size_t size;
} load_request;
enum { RESERVED_ADDRESS = 1, RESERVED_ADDRESS_HINT = 2 };

enum { HELD, LOADED, RELEASED };
static atomic_int state;

static hr_webview_loader loader;
static uintptr_t hook;

typedef struct {
  uintptr_t *address, *size; // the loader's variables
  unsigned matches;
} reservation;

// It has a name from Android 10, where the kernel can keep one.
static bool could_be_reservation(const hr_mapping *mapping) {
  static const char name[] = "[anon:libwebview reservation]";
  return mapping->access == 0 && mapping->end - mapping->start >= LEAST_RESERVATION &&
         (mapping->name_length == 0 || (mapping->name_length == sizeof name - 1 &&
                                        memcmp(mapping->name, name, sizeof name - 1) == 0));
}

// The kernel may have merged it with a neighbour. But if it has one at both ends, another library
// may as well have released it, and this be a larger mapping that has moved in.
static bool match(const hr_mapping *mapping, void *context) {
  reservation *found = context;
  uintptr_t start = (uintptr_t)mapping->start, end = (uintptr_t)mapping->end;
  uintptr_t *last = could_be_reservation(mapping) ? loader.data + loader.words : loader.data;
  for (uintptr_t *address = loader.data; address < last; address++) {
    if (*address < start || *address >= end || *address % hr_page_size() != 0) continue;
    for (uintptr_t *size = loader.data; size < last; size++) {
      size_t room = end - *address;
      if (size == address || *size < LEAST_RESERVATION || *size > room) continue;
      if (*address != start && hr_page_up(*size) != room) continue;
      *found = (reservation){address, size, found->matches + 1};
    }
  }
  return true;
}

static reservation known;

static void find(void) {
  known.matches = 0;
  hr_maps_each("/proc/self/maps", match, &known);
}

static const char *obstacle(void) {
  int now = state;
  if (now != HELD) return now == LOADED ? "WebView has loaded" : "it has been released";
  if (*loader.slot != hook) return "another library has hooked WebView's loader";
  return known.matches == 1 ? NULL : "WebView has loaded, or its reservation was not found";
}

static hr_spare spare(void) {
  static bool sought;
  if (!sought) find();
  sought = true;
  const char *problem = obstacle();
  if (problem != NULL) return (hr_spare){.bound = problem};
  size_t size = hr_page_up(*known.size);
  return (hr_spare){*known.address + size, size, NULL};
}

static const char *give(size_t bytes) {
  (void)bytes;
  find();
  int expected = HELD;
  if (obstacle() != NULL || !atomic_compare_exchange_strong(&state, &expected, RELEASED)) {
    return obstacle();
  }
  uintptr_t address = *known.address;
  size_t size = hr_page_up(*known.size);
  *known.address = *known.size = 0; // a load that gets round the hook then fails, and harms nothing
  if (!hr_pages_unmap(address, size)) return "the kernel refused";
  hr_large_note(HR_LARGE_WEBVIEW, size);
  return NULL;
}

void hr_webview_start(hr_webview_loader found) {
  static const hr_large_rung rung = {spare, give};
  hr_large_register(HR_LARGE_WEBVIEW, NULL);
  loader = found;
  hook = *found.slot;
  hr_large_register(HR_LARGE_WEBVIEW, &rung);
}

bool hr_webview_stop(void) {
  hr_large_register(HR_LARGE_WEBVIEW, NULL);
  return state == RELEASED;
}

void hr_webview_before_load(void *request) {
  load_request *load = request;
  int seen = HELD;
  if (load == NULL || (load->flags & RESERVED_ADDRESS) == 0 ||
      atomic_compare_exchange_strong(&state, &seen, LOADED) || seen != RELEASED) {
    return;
  }
  load->flags = (load->flags & ~(uint64_t)RESERVED_ADDRESS) | RESERVED_ADDRESS_HINT;
  load->address = NULL;
  load->size = 0;
}
