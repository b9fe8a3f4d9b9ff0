#include "other_hooker.h"

#include "hook/got/images.h"
#include "hook/got/slots.h"
#include "support/crowd.h"

struct search {
  const char *library, *function;
  uintptr_t *slot;
};

static int match(const char *name, void *search) {
  return strcmp(name, ((struct search *)search)->function) == 0 ? 0 : -1;
}

static void keep(int matched, uintptr_t *slot, enum hr_slot_kind kind, void *search) {
  (void)matched;
  if (kind == HR_SLOT_JUMP) ((struct search *)search)->slot = slot;
}

static void look_in(const struct dl_phdr_info *image, void *search) {
  struct hr_module module;
  if (hr_image_is(image, ((struct search *)search)->library) && hr_module_open(&module, image)) {
    hr_slots_visit(&module, false, match, keep, search);
  }
}

uintptr_t *find_slot(const char *library, const char *function) {
  struct search search = {library, function, NULL};
  hr_images_visit(0, look_in, &search);
  CHECK(search.slot);
  return search.slot;
}

uintptr_t overwrite_slot(uintptr_t *slot, uintptr_t value) {
  uintptr_t page = getpagesize(), before = *slot;
  CHECK(mprotect((void *)((uintptr_t)slot & -page), page, PROT_READ | PROT_WRITE) == 0);
  *slot = value;
  return before;
}
