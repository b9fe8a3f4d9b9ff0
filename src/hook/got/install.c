// The front end for a process that is already running: the functions of headroom.h that install
// and remove the governor.
#include <errno.h>
#include <strings.h>

#include "art/art.h"
#include "art/java.h"
#include "art/probe.h"
#include "governor/backoff.h"
#include "governor/large.h"
#include "governor/options.h"
#include "governor/start.h"
#include "governor/state.h"
#include "headroom.h"
#include "hook/got/hooks.h"
#include "hook/got/images.h"
#include "hook/got/large_rungs.h"
#include "hook/got/module.h"
#include "hook/got/nesting.h"

// A constructor holds the loader's lock, which the thread whose turn it is may be waiting for.
#define PATIENCE (2 * HR_SECOND)

static hr_lock turn; // guards all that follows
static bool caller_hooks;
static bool prepared;
static const char *obstacle; // what preparing found; it does not go away
static struct hr_got_report placed;
static bool allocator_heard;

typedef int32_t created_vms_function(void **vms, int32_t most, int32_t *count);

static void note_presence(const struct dl_phdr_info *image, void *found) {
  (void)image;
  *(bool *)found = true;
}

static const char *check_art(created_vms_function *created_vms) {
  void *vm = hr_java_vm();
  int32_t count = 0;
  if (vm != NULL && created_vms == NULL) {
    return "libart.so is not among this library's neighbours: the VM is not ART, or this ABI is "
           "being translated";
  }
  if (vm == NULL && created_vms != NULL && created_vms(&vm, 1, &count) == 0 && count == 1) {
    hr_java_set_vm(vm);
  }
  return hr_java_vm() != NULL ? hr_art_probe() : NULL;
}

// Everything that can be checked without changing the process comes first.
static const char *prepare(void) {
  if (prepared) return obstacle;
  bool preloaded = false;
  hr_images_visit_named("libheadroom-preload", note_presence, &preloaded);
  if (preloaded) return "the process is governed already, by `headroom run`";
  created_vms_function *created_vms =
      (created_vms_function *)hr_module_find(HR_ART_LIBRARY, "JNI_GetCreatedJavaVMs");
  const char *problem = check_art(created_vms);
  if (problem != NULL) return problem;

  prepared = true;
  hr_hooks_define();
  hr_nesting_start();
  hr_governor_start(&hr_art);
  if (!hr_governor.active) obstacle = "the program has a sanitizer, or no thread key is left";
  hr_governor.active = false; // until every hook is in place
  return obstacle;
}

static void withdraw(void) {
  hr_got_set kept = hr_governor_pause() ? hr_hooks_for_live_threads() : 0;
  if (hr_large_rungs_stop()) kept |= hr_hooks_for_webview();
  if (!caller_hooks) placed = hr_got_apply(kept);
}

static const char *place_hooks(void) {
  if (caller_hooks) return NULL;
  placed = hr_got_apply(hr_hooks_all());
  if (hr_java_vm() == NULL || (hr_hooks_for_art() & ~placed.in_vital) == 0) return NULL;
  withdraw();
  return "libart's calls to libc cannot be intercepted";
}

static bool hears_allocator(void) {
#ifdef __ANDROID__
  return HR_OWNS_STACKS && hr_allocator_is_heard();
#else
  return (placed.in_libc & hr_hooks_for_allocator()) != 0;
#endif
}

const char *headroom_install(void) {
  if (!hr_lock_take(&turn, PATIENCE)) return "another thread is at work on it";
  int saved_errno = errno;
  const char *problem = prepare();
  if (problem == NULL && !hr_governor.active) {
    hr_large_rungs_prepare();
    problem = place_hooks();
  }
  if (problem == NULL) {
    if (!hr_governor.active) allocator_heard = hears_allocator();
    hr_governor.active = true;
    hr_large_rungs_start(caller_hooks);
  }
  hr_lock_release(&turn);
  errno = saved_errno;
  return problem;
}

void headroom_uninstall(void) {
  if (!hr_lock_take(&turn, HR_FOREVER)) return;
  if (prepared && obstacle == NULL) withdraw();
  hr_lock_release(&turn);
}

const headroom_hook *headroom_use_own_hooks(void) {
  if (!hr_lock_take(&turn, PATIENCE)) return NULL;
  caller_hooks |= !prepared;
  const headroom_hook *hooks = caller_hooks ? hr_hooks_list() : NULL;
  hr_lock_release(&turn);
  return hooks;
}

static const char *why_not_acting(void) {
  if (!HR_OWNS_STACKS)
    return "a 64-bit process does not run out of addresses, so it is only observed";
  if (hr_backoff_reason() != NULL) return hr_backoff_reason();
  return hr_options.observe ? "observe mode is on" : NULL;
}

static const char *why_not_elastic(void) {
  return hr_options.elastic ? NULL : "the option `elastic` is off";
}

static const char *why_not_allocator(void) {
  if (!allocator_heard) return "the allocator's own calls do not reach Headroom";
  return hr_large_exists() ? NULL : why_not_elastic();
}

// One that is at its floor is still at work.
static const char *why_not_large(hr_large_kind kind) {
  hr_spare spare = hr_large_spare(kind);
  return spare.end != 0 ? NULL : spare.bound;
}

const char *headroom_why_not(const char *feature) {
  const char *reason;
  if (!hr_governor.active) return "Headroom is not installed";
  if (feature == NULL) feature = "";
  if (strcasecmp(feature, "monitoring") == 0) return NULL;
  if (strcasecmp(feature, "elastic_stacks") == 0) {
    reason = why_not_elastic();
  } else if (strcasecmp(feature, "fixed_stacks") == 0) {
    reason = hr_options.stack_size != 0 ? NULL : "no stack size is set";
  } else if (strcasecmp(feature, "malloc_rescue") == 0) {
    reason = why_not_allocator();
  } else if (strcasecmp(feature, "heap") == 0) {
    reason = why_not_large(HR_LARGE_HEAP);
  } else if (strcasecmp(feature, "webview") == 0) {
    reason = why_not_large(HR_LARGE_WEBVIEW);
  } else {
    return "there is no such feature";
  }
  const char *overriding = why_not_acting();
  return overriding != NULL ? overriding : reason;
}
