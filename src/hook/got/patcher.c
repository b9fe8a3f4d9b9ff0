#include "hook/got/patcher.h"

#include <stdatomic.h>
#include <string.h>

#include "hook/got/images.h"
#include "hook/got/known.h"
#include "hook/got/lanes.h"
#include "hook/got/loads.h"
#include "hook/got/memory.h"
#include "hook/got/slots.h"
#include "os/lock.h"

#ifdef __ANDROID__
static const bool binds_lazily = false;
#else
static const bool binds_lazily = true;
#endif

enum { ALL_HOOKS = HR_GOT_MAX_HOOKS + HR_LOAD_HOOKS };

// Taken inside a visit, so after the loader's lock: a constructor that calls dlsym holds that one.
// A signal handler that finds its own thread holding it does nothing.
static hr_lock lock;

static struct hr_got_hook hooks[ALL_HOOKS];
static size_t hook_count;
static const char *vital_library;
static uintptr_t definitions[ALL_HOOKS];
static hr_got_set load_hooks;
static hr_got_set ambiguous;       // more than one library defines the name
static hr_got_set by_initial[128]; // the hooks whose name starts with each letter
static _Atomic hr_got_set in_place;
static _Atomic uint32_t noted_version, patched_version; // as hr_images_visit() gave them

struct sweep {
  bool all;         // not only the new libraries
  hr_got_set added; // the hooks that were not in place before it
  struct hr_got_report report;
};

// The work on one library.
struct job {
  const struct dl_phdr_info *image;
  struct hr_got_report *report;
  hr_got_set eligible, wanted, may_chain, placed;
  bool vital;
  struct hr_got_writer writer;
  struct hr_witness witness;
};

static hr_got_set bit(size_t hook) { return (hr_got_set)1 << hook; }

static bool is_off_limits(const struct dl_phdr_info *image) {
  return hr_module_segment(image, (uintptr_t)hooks) || hr_image_is(image, "ld-linux");
}

// A jump slot that is not bound yet leads back into its own library's PLT, and from there to the
// loader, which would overwrite it. On x86 that code starts with a push, on ARM with a store of lr.
static bool is_unbound(const struct dl_phdr_info *image, uintptr_t value) {
  const ElfW(Phdr) *segment = binds_lazily ? hr_module_segment(image, value) : NULL;
  if (!segment || !(segment->p_flags & PF_R)) return false;
#if defined(__i386__) || defined(__x86_64__)
  enum { PUSH = 0x68, MOVE_TO_R11 = 0xbb41, END_BRANCH = 0x0ff3, END_BRANCH_SIZE = 4 };
  const uint8_t *code = (const uint8_t *)value;
  if ((code[0] | code[1] << 8) == END_BRANCH) code += END_BRANCH_SIZE;
  return code[0] == PUSH || (code[0] | code[1] << 8) == MOVE_TO_R11; // the second is mold's
#else
  return true;
#endif
}

static bool is_new(const struct dl_phdr_info *image) {
  struct hr_witness witness;
  if (!hr_known_find(image, &witness)) return true;
  if (!witness.slot) return false;
  uintptr_t value = __atomic_load_n(witness.slot, __ATOMIC_RELAXED);
  return value == definitions[witness.hook] || is_unbound(image, value);
}

// The first definition in load order is the one that the loader binds to. dlsym cannot tell us: it
// may answer with the program's own PLT entry, which leads back through a patched slot.
static void note_definitions(const struct dl_phdr_info *image, void *first_time) {
  struct hr_module module;
  if (!hr_lock_take(&lock, HR_FOREVER)) return;
  if (is_new(image) && !hr_image_is(image, "ld-linux") && hr_module_open(&module, image)) {
    for (size_t i = 0; i < hook_count; i++) {
      uintptr_t address =
          binds_lazily || !definitions[i] ? hr_module_lookup(&module, hooks[i].name) : 0;
      if (first_time && !definitions[i]) definitions[i] = address;
      if (address && address != definitions[i]) ambiguous |= bit(i);
    }
  }
  hr_lock_release(&lock);
}

static int match_hook(const char *name, void *data) {
  const struct job *job = data;
  hr_got_set candidates = by_initial[name[0] & 0x7f] & job->eligible;
  for (; candidates != 0; candidates &= candidates - 1) {
    int hook = __builtin_ctz(candidates);
    if (name[1] == hooks[hook].name[1] && strcmp(name, hooks[hook].name) == 0) return hook;
  }
  return -1;
}

// Where a slot that holds one of our entry points goes on to; 0 if it holds something else.
static uintptr_t behind_ours(const struct hr_got_hook *hook, uintptr_t value) {
  if (hook->bare) return value == (uintptr_t)hook->handler ? *hook->bare : 0;
  return hr_lane_destination(value);
}

// Where a call through this slot should go after the handler; 0 to leave the slot alone.
static uintptr_t destination_for(const struct job *job, size_t hook, uintptr_t value,
                                 enum hr_slot_kind kind) {
  if (value == definitions[hook]) return value;
  if (kind == HR_SLOT_POINTER) return 0;
  if (kind == HR_SLOT_JUMP && is_unbound(job->image, value)) {
    // With two allocators about, only the loader knows which of them this library would get.
    return ambiguous & bit(hook) ? 0 : definitions[hook];
  }
  return (job->may_chain & bit(hook)) && !hooks[hook].bare ? value : 0;
}

// Returns where the slot now goes on to, or 0 if it was left alone.
static uintptr_t take_slot(struct job *job, size_t hook, uintptr_t *slot, uintptr_t value,
                           enum hr_slot_kind kind) {
  uintptr_t destination = destination_for(job, hook, value, kind);
  if (!destination) return 0;
  uintptr_t entry = (uintptr_t)hooks[hook].handler;
  bool vital = job->vital || hooks[hook].library || destination == definitions[hook];
  if (!hooks[hook].bare) entry = hr_lane_for(entry, destination, vital);
  if (entry && hr_got_write(&job->writer, slot, value, entry)) return destination;
  job->report->missed++;
  return 0;
}

static void update_slot(int match, uintptr_t *slot, enum hr_slot_kind kind, void *data) {
  struct job *job = data;
  size_t hook = (size_t)match;
  uintptr_t value = __atomic_load_n(slot, __ATOMIC_RELAXED);
  uintptr_t destination = behind_ours(&hooks[hook], value);
  if (!(job->wanted & bit(hook))) {
    if (destination) hr_got_write(&job->writer, slot, value, destination);
    return;
  }
  if (!destination) destination = take_slot(job, hook, slot, value, kind);
  if (!destination) return;
  job->placed |= bit(hook);
  job->report->patched++;
  job->report->chained += definitions[hook] && destination != definitions[hook];
  if (definitions[hook]) job->witness = (struct hr_witness){slot, match};
}

static hr_got_set hooks_for(const struct dl_phdr_info *image, bool is_libc) {
  hr_got_set set = 0;
  for (size_t i = 0; i < hook_count; i++) {
    if (hooks[i].library ? hr_image_is(image, hooks[i].library) : !is_libc || hooks[i].in_libc) {
      set |= bit(i);
    }
  }
  return set;
}

static void update_library(const struct dl_phdr_info *image, struct sweep *sweep) {
  bool is_libc = hr_image_is(image, "libc.so");
  struct job job = {.image = image,
                    .report = &sweep->report,
                    .eligible = hooks_for(image, is_libc),
                    .wanted = in_place,
                    .may_chain = sweep->all ? sweep->added : in_place,
                    .vital = hr_image_is(image, vital_library)};
  struct hr_module module;
  if (!is_off_limits(image) && hr_module_open(&module, image)) {
    hr_slots_visit(&module, is_libc, match_hook, update_slot, &job);
    hr_got_writer_close(&job.writer);
  }
  hr_known_add(image, job.witness);
  sweep->report.libraries++;
  if (job.vital) sweep->report.in_vital |= job.placed;
  if (is_libc) sweep->report.in_libc |= job.placed;
}

static void visit_library(const struct dl_phdr_info *image, void *data) {
  struct sweep *sweep = data;
  if (!hr_lock_take(&lock, HR_FOREVER)) return;
  if (sweep->all || is_new(image)) update_library(image, sweep);
  hr_lock_release(&lock);
}

// False if a library that was unloaded during the walk may have made it stop short.
static bool run(struct sweep *sweep) {
  if (binds_lazily && hr_images_version() != noted_version) {
    noted_version = hr_images_visit(noted_version, note_definitions, NULL);
  }
  uint32_t version = hr_images_visit(sweep->all ? 0 : patched_version, visit_library, sweep);
  patched_version = version;
  return !binds_lazily || version != 0;
}

void hr_got_define(const struct hr_got_hook *list, size_t count, const char *vital,
                   void (*loaded)(void)) {
  memcpy(hooks, list, count * sizeof *list);
  hook_count = count + hr_load_hooks(hooks + count, loaded);
  load_hooks = bit(hook_count) - bit(count);
  vital_library = vital;
  noted_version = hr_images_visit(0, note_definitions, hooks);
  for (size_t i = 0; i < hook_count; i++) {
    by_initial[hooks[i].name[0] & 0x7f] |= bit(i);
    if (!hooks[i].bare) continue;
    if (!definitions[i]) definitions[i] = *hooks[i].bare;
    *hooks[i].bare = definitions[i];
  }
}

uintptr_t hr_got_definition(size_t hook) { return definitions[hook]; }

struct hr_got_report hr_got_apply(hr_got_set wanted) {
  if (wanted) wanted |= load_hooks;
  struct sweep sweep = {.all = true, .added = wanted & ~in_place};
  hr_loads_begin_walk();
  hr_lock_take(&lock, HR_FOREVER);
  in_place = wanted;
  if (sweep.added) hr_known_clear(); // a library that has gone may need more when it comes back
  hr_lock_release(&lock);
  enum { ATTEMPTS = 4 };
  for (int i = 1; !run(&sweep) && i < ATTEMPTS; i++) sweep.report = (struct hr_got_report){0};
  hr_loads_end_walk();
  return sweep.report;
}

bool hr_got_refresh(void) {
  if (!in_place) return false;
  uint32_t version = hr_images_version();
  if (version != 0 && version == patched_version) return false;
  run(&(struct sweep){0});
  return true;
}
