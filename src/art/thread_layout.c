#include "art/thread_layout.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "art/java.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/say.h"
#include "os/sys.h"

enum {
  WORDS = 96, // the fields are within these, in an object many times larger
  WITNESSES = 2,
  ENV_TO_BEGIN = 6, // jni_env is no further back from stack_begin than this
};
#define OVERFLOW_RESERVE (8 * HR_KB)
#define PATIENCE (HR_SECOND / 2)

typedef struct {
  size_t end, env, begin; // in words
  size_t size_shortfall;  // from ART 12, stack_size leaves out the protected page
} thread_layout;

static thread_layout layout;
static hr_lock learning;
static atomic_int matches; // WITNESSES once the layout is known, and -1 if it never will be
static const char *_Atomic failure;

// The page that ART protects, just below stack_begin.
static uintptr_t protected_page(hr_bounds bounds) { return bounds.base + bounds.guard; }
static uintptr_t stack_begin(hr_bounds bounds) { return protected_page(bounds) + hr_page_size(); }
static size_t stack_size(hr_bounds bounds) { return bounds.size - bounds.guard; }

// opeer is set, and jpeer clear, from the end of start-up to the beginning of teardown.
static bool is_running(const uintptr_t *words, const thread_layout *at) {
  return words[at->begin - 2] != 0 && words[at->begin - 1] == 0 && words[at->env] != 0;
}

// Returns why there is no single match, or NULL.
static const char *search(void *thread, hr_bounds bounds, thread_layout *found) {
  uintptr_t words[WORDS];
  if (!hr_pages_read(words, (uintptr_t)thread, sizeof words)) return "its threads cannot be read";
  unsigned begins = 0, ends = 0, envs = 0;
  for (size_t i = ENV_TO_BEGIN; i + 1 < WORDS; i++) {
    size_t shortfall = stack_size(bounds) - words[i + 1];
    if (words[i] != stack_begin(bounds) || (shortfall != 0 && shortfall != hr_page_size()))
      continue;
    *found = (thread_layout){.begin = i, .size_shortfall = shortfall};
    begins++;
  }
  for (size_t i = 0; begins == 1 && i < found->begin - 2; i++) {
    if (words[i] == stack_begin(bounds) + OVERFLOW_RESERVE) found->end = i, ends++;
    if (i + ENV_TO_BEGIN >= found->begin && hr_java_thread_of(words[i]) == (uintptr_t)thread)
      found->env = i, envs++;
  }
  if (begins > 1 || ends > 1 || envs > 1) return "its stack fields match in more than one place";
  return begins && ends && envs && is_running(words, found) ? NULL : "its thread layout is unknown";
}

static bool own_bounds(hr_bounds *bounds) {
  pthread_attr_t attributes;
  void *base = NULL;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
  pthread_attr_getstack(&attributes, &base, &bounds->size);
  pthread_attr_getguardsize(&attributes, &bounds->guard);
  pthread_attr_destroy(&attributes);
  bounds->base = (uintptr_t)base;
  return true;
}

static bool is_decided(void) { return matches < 0 || matches >= WITNESSES; }

void hr_art_layout_learn(void *thread) {
  hr_bounds bounds;
  if (is_decided() || !own_bounds(&bounds)) return;
  thread_layout found = {0};
  const char *problem = search(thread, bounds, &found);
  if (!hr_lock_take(&learning, PATIENCE)) return;
  if (!is_decided()) {
    if (problem == NULL && matches > 0 && memcmp(&found, &layout, sizeof layout) != 0) {
      problem = "its threads disagree about their layout";
    }
    layout = found;
    failure = problem;
    matches = problem ? -1 : matches + 1;
    if (problem)
      hr_say("Java threads are left as they are: this ART cannot be verified, as %s", problem);
  }
  hr_lock_release(&learning);
  hr_futex_wake(&matches, INT_MAX);
}

bool hr_art_layout_await(void) {
  static atomic_uint created;
  if (!is_decided() && created++ == WITNESSES) {
    uint64_t deadline = hr_sys_now() + PATIENCE;
    for (int seen = matches; !is_decided() && hr_sys_now() < deadline; seen = matches) {
      hr_futex_wait(&matches, seen, PATIENCE / 10);
    }
  }
  return matches >= WITNESSES;
}

const char *hr_art_layout_failure(void) { return failure; }

void *hr_art_peer(void *thread) { return ((void **)thread)[layout.begin - 1]; }

bool hr_art_bounds_hold(void *thread, hr_bounds bounds) {
  // A thread can park after it has freed this object.
  uintptr_t words[WORDS];
  return hr_pages_read(words, (uintptr_t)thread, (layout.begin + 2) * sizeof *words) &&
         is_running(words, &layout) && words[layout.begin] == stack_begin(bounds) &&
         words[layout.begin + 1] == stack_size(bounds) - layout.size_shortfall &&
         words[layout.end] == stack_begin(bounds) + OVERFLOW_RESERVE;
}

bool hr_art_bounds_move(void *thread, hr_bounds from, hr_bounds to, int access) {
  if (!hr_pages_protect(protected_page(to), hr_page_size(), PROT_NONE)) return false;
  if (protected_page(from) > protected_page(to) &&
      !hr_pages_protect(protected_page(from), hr_page_size(), access)) {
    return false;
  }
  uintptr_t *words = thread;
  words[layout.begin] = stack_begin(to);
  words[layout.begin + 1] = stack_size(to) - layout.size_shortfall;
  words[layout.end] = stack_begin(to) + OVERFLOW_RESERVE;
  return true;
}
