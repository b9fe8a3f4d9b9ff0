#include "governor/create.h"

#include <errno.h>
#include <string.h>

#include "governor/dead_stacks.h"
#include "governor/early.h"
#include "governor/events.h"
#include "governor/fork.h"
#include "governor/lifecycle.h"
#include "governor/options.h"
#include "governor/planner.h"
#include "governor/state.h"

// What libc may map for a thread beside its stack.
#define BESIDE_STACK (64 * HR_KB)

// These end in tail calls, so that the start routine has the depth and the caller it would have
// had.
static void *run_posix(void *record) {
  void *(*start)(void *) = ((hr_thread *)record)->start.posix;
  return start(hr_thread_begin(record));
}

static void *run_c11(void *record) {
  int (*start)(void *) = ((hr_thread *)record)->start.c11;
  return (void *)(intptr_t)start(hr_thread_begin(record));
}

static hr_request request_for(size_t bytes) {
  return (hr_request){
      .call = "pthread_create", .bytes = bytes, .may_allocate = true, .for_thread = true};
}

// libc may have a dead stack of its own to reuse, and then the call would not have failed.
static bool libc_may_serve(const hr_family *family) {
  return HR_LIBC_STACK_CACHE != 0 && !hr_governor.pressure &&
         family->policy.span == family->asked.span;
}

static bool started_ungoverned(const hr_creation *creation) {
  return creation->start != NULL && creation->create(creation->handle, creation->attributes,
                                                     creation->start, creation->argument) == 0;
}

// A record in its family, but not yet counted. If there can be none, NULL, and *error is the
// call's result.
static hr_thread *new_record(const hr_creation *creation, const hr_attributes *attributes,
                             int *error) {
  hr_creator creator;
  uintptr_t start = creation->start ? (uintptr_t)creation->start : (uintptr_t)creation->c11_start;
  hr_creator_find(creation->site, start, &creator);
  // Every std::thread starts in one routine. What it runs is told by its argument's virtual table.
  if (strncmp(creator.start_library, "libstdc++.so", strlen("libstdc++.so")) == 0 &&
      creation->argument) {
    hr_creator_find(creation->site, *(const uintptr_t *)creation->argument, &creator);
  }
  hr_asked asked = {attributes->span, attributes->guard, attributes->explicit_size,
                    .untouchable = attributes->supplied};
  hr_runtime_thread described = {.name = ""};
  if (creator.runtime && creator.runtime->describe(attributes, creation->argument, &described)) {
    asked.of_runtime = true;
    asked.explicit_size = described.explicit_size;
    asked.untouchable = !described.verified;
  }
  const hr_rule *rule =
      hr_rules_match(&hr_options.rules, described.name, creator.library, creator.start_library);

  hr_request request = request_for(HR_THREAD_BLOCK_SIZE);
  do {
    hr_enter();
    // Checked under the lock, so that hr_governor_pause() sees every thread that will be governed.
    hr_family *family =
        hr_governor.active ? hr_family_find(&creator, &asked, rule, described.name) : NULL;
    hr_thread *thread = family ? hr_thread_new() : NULL;
    if (thread != NULL) hr_thread_set_family(thread, family);
    bool ask_libc = thread == NULL && family != NULL && libc_may_serve(family);
    hr_leave();
    *error = 0;
    if (ask_libc && started_ungoverned(creation)) return NULL;
    *error = family != NULL && hr_governor.pressure ? EAGAIN : HR_NOT_GOVERNED;
    if (thread != NULL || family == NULL) return thread;
  } while (hr_make_room(&request));
  return NULL;
}

// A name that comes later may bring a rule for a larger stack, so the range for that is held.
static size_t spare_for(const hr_family *family, size_t span) {
  if (family->asked.of_runtime || hr_governor.pressure || !hr_rules_await_names(&hr_options.rules))
    return 0;
  hr_rule largest = {.kind = HR_RULE_SIZE, .size = hr_rules_largest_by_name(&hr_options.rules)};
  size_t most = hr_policy_for(&family->creator, &family->asked, &largest).span;
  if (most < family->asked.span) most = family->asked.span;
  return most > span ? most - span : 0;
}

static bool try_stack(hr_thread *thread, const hr_request *request) {
  hr_family *family = thread->family;
  size_t span = request->bytes, guard = hr_family_guard(family, span);
  size_t spare = request->attempts == 0 ? spare_for(family, span) : 0;
  if (!hr_stack_get(&thread->stack, span, guard, spare, family->asked.of_runtime)) return false;
  thread->born_span = span;
  thread->told_guard = hr_thread_guard_to_tell(thread, span);
  if (span < family->policy.span) {
    if (request->shortage.bytes != 0) hr_pressure_begin(&request->shortage);
    hr_family_lower_level(family, span);
    hr_event_add(HR_EVENT_SMALLER, family->policy.span - span, family);
    thread->resized = true;
  }
  return true;
}

static int call_libc(const hr_creation *creation, hr_thread *thread,
                     const pthread_attr_t *attributes) {
  pthread_t handle;
  int error = creation->create(&handle, attributes, creation->start ? run_posix : run_c11, thread);
  if (error == 0) hr_thread_created(thread, handle);
  return error;
}

static bool started_by_libc(const hr_creation *creation, hr_thread *thread) {
  if (!libc_may_serve(thread->family)) return false;
  hr_enter();
  hr_thread_count(thread);
  hr_leave();
  if (call_libc(creation, thread, creation->attributes) == 0) return true;
  hr_enter();
  hr_thread_uncount(thread);
  hr_leave();
  return false;
}

typedef enum { UNEQUIPPED, EQUIPPED, STARTED } outcome;

// Gives the thread a stack if its family's are ours, and counts it as alive.
static outcome equip(const hr_creation *creation, hr_thread *thread, hr_request *request,
                     hr_bounds *bounds) {
  hr_family *family = thread->family;
  do {
    hr_enter();
    hr_reap_some();
    if (request->attempts == 0 && family->policy.owned) {
      if (hr_governor.pressure && family->level < family->policy.span) hr_pressure_relax(0);
      request->bytes = family->level < family->policy.span ? family->level : family->policy.span;
      request->shrinkable = family;
    }
    // libc would have reused a dead stack for this thread, where it now maps another.
    if (!family->policy.owned && !family->asked.untouchable && hr_space_bounds().limited) {
      hr_stack_empty_pool();
    }
    bool equipped = !family->policy.owned || try_stack(thread, request) ||
                    (hr_release_unused_stacks() != 0 && try_stack(thread, request));
    if (equipped) hr_thread_count(thread);
    *bounds = hr_thread_bounds(thread);
    hr_leave();
    if (equipped) return EQUIPPED;
    if (request->shortage.bytes == 0 && started_by_libc(creation, thread)) return STARTED;
  } while (hr_make_room(request));
  return UNEQUIPPED;
}

static int launch(const hr_creation *creation, hr_thread *thread, const pthread_attr_t *attributes,
                  size_t bytes) {
  hr_request request = request_for(bytes);
  int error;
  do {
    errno = 0;
    error = call_libc(creation, thread, attributes);
    // libc returns EAGAIN for every cause, but errno shows when its own malloc failed.
    request.slack = errno == ENOMEM ? HR_ALLOCATOR_SLACK : BESIDE_STACK;
  } while (error == EAGAIN && hr_make_room(&request));
  if (error == 0 && request.attempts != 0) hr_request_met(&request);
  return error;
}

static int create(const hr_creation *creation, const hr_attributes *attributes) {
  int error = 0;
  hr_thread *thread = new_record(creation, attributes, &error);
  if (thread == NULL) return error;
  if (thread->family->asked.of_runtime) hr_watch_creator(thread->family);
  thread->argument = creation->argument;
  thread->wants_handle = creation->handle;
  thread->detached = attributes->detached;
  if (creation->start != NULL) {
    thread->start.posix = creation->start;
  } else {
    thread->start.c11 = creation->c11_start;
  }

  bool owned = thread->family->policy.owned;
  hr_request request = request_for(attributes->span);
  hr_bounds bounds;
  outcome equipped = equip(creation, thread, &request, &bounds);
  if (equipped == STARTED) return 0;
  bool counted = equipped == EQUIPPED;
  if (!counted || !hr_admit_thread(&request)) {
    error = EAGAIN;
  } else if (owned) {
    pthread_attr_t with_stack = attributes->attributes;
    hr_attributes_set_bounds(&with_stack, bounds);
    error = launch(creation, thread, &with_stack, BESIDE_STACK / 4);
  } else {
    size_t bytes = attributes->supplied ? BESIDE_STACK / 4 : attributes->span;
    error = launch(creation, thread, creation->attributes, bytes);
  }
  if (error != 0) hr_thread_stillborn(thread, counted);
  if (error == 0) hr_early_note(request.bytes);
  return error;
}

int hr_create(const hr_creation *creation) {
  hr_attributes attributes;
  if (!hr_governor.active || !hr_attributes_read(creation->attributes, &attributes)) {
    return HR_NOT_GOVERNED;
  }
  int saved_errno = errno;
  hr_fork_notice();
  int error = create(creation, &attributes);
  hr_attributes_end(&attributes);
  if (error <= 0 || errno == 0) errno = saved_errno;
  return error;
}
