#include "hook/got/large_rungs.h"

#include <stdlib.h>
#include <string.h>

#include "art/heap.h"
#include "art/webview.h"
#include "art/worker.h"
#include "governor/early.h"
#include "governor/options.h"
#include "hook/got/hooks.h"
#include "hook/got/images.h"
#include "hook/got/lanes.h"
#include "hook/got/slots.h"
#include "hook/wrappers.h"
#include "os/pages.h"

// Larger than any block that jemalloc or Scudo serves from a pool. They may still have one or two
// such ranges at hand.
#define TRIAL_BLOCK (4 * HR_MB)
enum { TRIALS = 3 };

bool hr_allocator_is_heard(void) {
  static bool heard;
  void *volatile blocks[TRIALS];
  size_t count = 0;
  for (; !heard && count < TRIALS; count++) {
    size_t before = hr_early_counted;
    blocks[count] = malloc(TRIAL_BLOCK);
    heard = hr_early_counted - before >= TRIAL_BLOCK;
  }
  while (count > 0) free(blocks[--count]);
  return heard;
}

uintptr_t hr_heap_lookup(const char *name) { return hr_module_find("libart", name); }

#ifdef __ANDROID__
static int match_load_call(const char *name, void *loader) {
  (void)loader;
  return strcmp(name, "android_dlopen_ext") == 0 ? 0 : -1;
}

static void note_slot(int match, uintptr_t *slot, enum hr_slot_kind kind, void *loader) {
  (void)match, (void)kind;
  ((hr_webview_loader *)loader)->slot = slot;
}

static void note_loader(const struct dl_phdr_info *image, void *data) {
  hr_webview_loader *loader = data;
  struct hr_module module;
  if (!hr_module_open(&module, image)) return;
  hr_slots_visit(&module, false, match_load_call, note_slot, loader);
  for (const ElfW(Phdr) *s = image->dlpi_phdr; s < image->dlpi_phdr + image->dlpi_phnum; s++) {
    if (s->p_type != PT_LOAD || (s->p_flags & PF_W) == 0) continue;
    uintptr_t start = (image->dlpi_addr + s->p_vaddr) & -sizeof start;
    loader->data = (uintptr_t *)start;
    loader->words = (image->dlpi_addr + s->p_vaddr + s->p_memsz - start) / sizeof start;
  }
}

static void start_webview(bool by_caller) {
  hr_webview_loader loader = {0};
  hr_images_visit_named(HR_WEBVIEW_LOADER, note_loader, &loader);
  if (loader.slot == NULL || loader.data == NULL) return;
  uintptr_t unhooked = (uintptr_t)hr_next.android_dlopen_ext;
  bool hooked = by_caller ? unhooked != 0 && *loader.slot != unhooked
                          : hr_lane_destination(*loader.slot) != 0;
  if (hooked) hr_webview_start(loader);
}
#endif

void hr_large_rungs_prepare(void) {
  if (hr_options.heap_limit == 0) hr_heap_start();
}

void hr_large_rungs_start(bool by_caller) {
  (void)by_caller;
  hr_heap_start();
#ifdef __ANDROID__
  start_webview(by_caller);
#endif
}

bool hr_large_rungs_stop(void) {
  hr_worker_stop();
  return hr_webview_stop();
}
