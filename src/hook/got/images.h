// Walks the loaded libraries while other threads load and unload them.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef void hr_image_visitor(const struct dl_phdr_info *image, void *context);

// Visits, in load order, each image that is fully relocated, and keeps it loaded for the visit. The
// loader's lock may be held then, so a visitor must not load or unload anything. Returns what
// hr_images_version() gave for that set of images, or 0. It may pass over the images of the set for
// which it returned `seen`; 0 asks for all.
uint32_t hr_images_visit(uint32_t seen, hr_image_visitor *visit, void *context);

// The same, for all those of which hr_image_is(image, start). The others cost no system call.
void hr_images_visit_named(const char *start, hr_image_visitor *visit, void *context);

// A number that changes whenever a library is loaded, or 0 if the loader keeps no count.
uint32_t hr_images_version(void);

#ifdef __ANDROID__
// A hash of where the libraries are. It reads none of them, and makes no system call.
uint32_t hr_images_digest(void);
#endif

// Whether the last part of an image's path starts with `start`.
bool hr_image_is(const struct dl_phdr_info *image, const char *start);
