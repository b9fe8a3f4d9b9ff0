#include "hook/got/images.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#ifdef __ANDROID__
#include <sys/system_properties.h>
#endif

#include "hook/got/memory.h"

struct census {
  size_t images;
  uint32_t loads, unloads; // low halves of the loader's counts
};

struct walk {
  const char *start; // of the names that are wanted; NULL for all
  hr_image_visitor *visit;
  void *context;
  uint32_t seen;
  struct census settled;
  size_t position, first;
};

static bool has_counts(size_t info_size) {
  return info_size > offsetof(struct dl_phdr_info, dlpi_subs);
}

static int read_version(struct dl_phdr_info *image, size_t size, void *version) {
  if (has_counts(size)) *(uint32_t *)version = (uint32_t)image->dlpi_adds;
  return 1;
}

uint32_t hr_images_version(void) {
  uint32_t version = 0;
  dl_iterate_phdr(read_version, &version);
  return version;
}

bool hr_image_is(const struct dl_phdr_info *image, const char *start) {
  if (!image->dlpi_name) return false;
  const char *slash = strrchr(image->dlpi_name, '/');
  return strncmp(slash ? slash + 1 : image->dlpi_name, start, strlen(start)) == 0;
}

static bool is_wanted(const struct walk *walk, const struct dl_phdr_info *image) {
  return image->dlpi_phnum > 0 && (!walk->start || hr_image_is(image, walk->start));
}

static void visit_if_readable(const struct walk *walk, const struct dl_phdr_info *image) {
  if (is_wanted(walk, image) && hr_got_readable((uintptr_t)image->dlpi_phdr)) {
    walk->visit(image, walk->context);
  }
}

#ifdef __ANDROID__
static int add_to_digest(struct dl_phdr_info *image, size_t size, void *data) {
  (void)size;
  uint32_t *digest = data;
  *digest = (*digest ^ (uint32_t)(uintptr_t)image->dlpi_phdr) * 16777619U;
  return 0;
}

uint32_t hr_images_digest(void) {
  uint32_t digest = 0;
  dl_iterate_phdr(add_to_digest, &digest);
  return digest;
}

// From Android 6 the walk holds the one lock that dlopen and dlclose hold.
static int visit_locked(struct dl_phdr_info *image, size_t size, void *data) {
  struct walk *walk = data;
  if (has_counts(size)) walk->settled.loads = (uint32_t)image->dlpi_adds;
  visit_if_readable(walk, image);
  return 0;
}

// On Android 5 it holds none. Opening the library waits for its loading to end, and keeps it.
static int visit_unlocked(struct dl_phdr_info *image, size_t size, void *walk) {
  (void)size;
  if (!image->dlpi_name || !is_wanted(walk, image)) return 0;
  void *library = dlopen(image->dlpi_name, RTLD_NOW | RTLD_NOLOAD);
  Dl_info owner;
  if (library && dladdr(image->dlpi_phdr, &owner)) visit_if_readable(walk, image);
  if (library) dlclose(library);
  if (!library) dlerror(); // the program would take it for the outcome of its own dlsym
  return 0;
}

static bool is_android_5(void) {
  char level[PROP_VALUE_MAX] = "";
  __system_property_get("ro.build.version.sdk", level);
  return strcmp(level, "21") == 0 || strcmp(level, "22") == 0;
}

static void take_walk(struct walk *walk) {
  dl_iterate_phdr(is_android_5() ? visit_unlocked : visit_locked, walk);
}
#else
static int count(struct dl_phdr_info *image, size_t size, void *data) {
  (void)size;
  struct census *census = data;
  *census =
      (struct census){census->images + 1, (uint32_t)image->dlpi_adds, (uint32_t)image->dlpi_subs};
  return 0;
}

// New images join the end of the list, and each unload may move one of them a place forward.
static int visit_settled(struct dl_phdr_info *image, size_t size, void *data) {
  (void)size;
  struct walk *walk = data;
  uint32_t unloads = (uint32_t)image->dlpi_subs - walk->settled.unloads;
  if (unloads > 0) walk->settled.loads = 0; // some settled images may be left out
  size_t latest_place = walk->position++ + unloads;
  if (latest_place >= walk->settled.images) return 1;
  if (latest_place >= walk->first) visit_if_readable(walk, image);
  return 0;
}

// glibc lists a library before it has relocated it, and a store into one in that state would be
// added to, or end in a fault. dladdr waits for any load in progress, so the images that were
// counted before it are settled after it.
static void take_walk(struct walk *walk) {
  enum { MOST_MOVED = 8 }; // a filter library pulls those that it names up beside itself
  dl_iterate_phdr(count, &walk->settled);
  uint64_t unseen = (uint64_t)(walk->settled.loads - walk->seen) + MOST_MOVED;
  if (walk->seen != 0 && unseen < walk->settled.images)
    walk->first = walk->settled.images - (size_t)unseen;
  Dl_info unused;
  dladdr(&unused, &unused);
  dl_iterate_phdr(visit_settled, walk);
}
#endif

uint32_t hr_images_visit(uint32_t seen, hr_image_visitor *visit, void *context) {
  struct walk walk = {.visit = visit, .context = context, .seen = seen};
  take_walk(&walk);
  return walk.settled.loads;
}

void hr_images_visit_named(const char *start, hr_image_visitor *visit, void *context) {
  take_walk(&(struct walk){.start = start, .visit = visit, .context = context});
}
