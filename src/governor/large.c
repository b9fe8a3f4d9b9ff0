#include "governor/large.h"

#include <stdio.h>

#include "governor/announce.h"
#include "governor/events.h"
#include "governor/heap_use.h"
#include "governor/options.h"
#include "governor/profile_hooks.h"
#include "governor/size.h"
#include "governor/stack_rung.h"
#include "governor/state.h"

// Longer than any rung waits.
#define TURN_PATIENCE HR_SECOND

static const char *const titles[] = {"the Java heap's reservation", "WebView's reservation"};
static const char busy[] = "another thread is at work on it";

static const hr_large_rung *_Atomic rungs[HR_LARGE_KINDS];
static hr_lock turn;

static bool take_turn(uint64_t patience) {
  static atomic_int pid;
  int parent = atomic_exchange(&pid, hr_governor.pid);
  if (parent != 0 && parent != hr_governor.pid) turn = (hr_lock){0}; // its holder was not forked
  return hr_lock_take(&turn, patience);
}

void hr_large_register(hr_large_kind kind, const hr_large_rung *rung) {
  rungs[kind] = rung;
  if (rung == NULL && take_turn(HR_FOREVER)) hr_lock_release(&turn);
}

void hr_large_note(hr_large_kind kind, size_t bytes) {
  if (!hr_try_enter(TURN_PATIENCE)) return;
  hr_event_add(kind == HR_LARGE_HEAP ? HR_EVENT_HEAP : HR_EVENT_WEBVIEW, bytes, NULL);
  hr_leave();
}

static const hr_large_rung *rung_if_on(hr_large_kind kind) {
  return (kind == HR_LARGE_HEAP ? hr_options.heap : hr_options.webview) ? rungs[kind] : NULL;
}

bool hr_large_exists(void) { return rung_if_on(HR_LARGE_HEAP) || rung_if_on(HR_LARGE_WEBVIEW); }

static hr_spare spare_of(hr_large_kind kind) {
  const hr_large_rung *rung = rung_if_on(kind);
  if (rung != NULL) return rung->spare();
  return (hr_spare){.bound = "it is switched off, or this process has none"};
}

// Each kind of line is said once.
enum { RELEASED = 1, OBSERVED = 2, REFUSED = 4 };
static bool first_time(hr_large_kind kind, unsigned line) {
  static unsigned said[HR_LARGE_KINDS];
  bool first = (said[kind] & line) == 0;
  said[kind] |= line;
  return first;
}

static void say_refusal(hr_large_kind kind, const char *reason, const char *problem) {
  if (!first_time(kind, REFUSED)) return;
  hr_announce_now("%s, and %s cannot give enough: %s", reason, titles[kind], problem);
}

// Takes `bytes`, or all that is spare.
static const char *take(hr_large_kind kind, size_t bytes, size_t spare, const char *reason) {
  const hr_large_rung *rung = rung_if_on(kind);
  if (kind == HR_LARGE_WEBVIEW || bytes > spare) bytes = spare;
  if (rung == NULL || hr_options.observe) {
    if (rung != NULL && first_time(kind, OBSERVED)) {
      hr_announce_now("observing only: %s; would have released %s of %s", reason,
                      hr_size_text(bytes).text, titles[kind]);
    }
    return "observe mode is on";
  }
  size_t reserved = hr_heap.reserved;
  const char *problem = rung->give(bytes);
  if (problem != NULL) {
    say_refusal(kind, reason, problem);
    return problem;
  }
  hr_learn_acted();
  if (first_time(kind, RELEASED)) {
    if (kind == HR_LARGE_HEAP) bytes = reserved - hr_heap.reserved;
    hr_announce_now(kind == HR_LARGE_HEAP ? "%s; released %s of %s, and its limit is now %s"
                                          : "%s; released %s of %s",
                    reason, hr_size_text(bytes).text, titles[kind],
                    hr_size_text(hr_heap.limit).text);
  }
  return NULL;
}

size_t hr_large_in_steps(size_t bytes) {
  size_t step = hr_options.heap_step, rounded = (bytes + step - 1) / step * step;
  return rounded < bytes ? bytes : rounded;
}

// What an earlier step left over lies just above.
static bool makes_range(hr_spare spare, size_t bytes) {
  if (spare.bytes == 0 || spare.bytes >= bytes) return spare.bytes != 0;
  size_t rest = bytes - spare.bytes;
  return hr_pages_reserve_at(spare.end, rest) && hr_pages_unmap(spare.end, rest);
}

// Under RLIMIT_AS, the other rungs can make up the rest.
static bool makes_total(hr_large_kind kind, hr_spare spare, size_t missing) {
  if (spare.bytes == 0 || spare.bytes >= missing) return spare.bytes != 0;
  size_t rest = missing - spare.bytes;
  size_t later = kind == HR_LARGE_HEAP ? spare_of(HR_LARGE_WEBVIEW).bytes : 0;
  if (rest <= later) return true;
  if (!hr_options.elastic || !hr_try_enter(TURN_PATIENCE)) return false;
  bool enough = hr_stacks_can_free(rest - later, 0);
  hr_leave();
  return enough;
}

static bool rescue(const hr_request *request) {
  // Whoever had the turn before may have made room.
  hr_space space;
  hr_cause cause = hr_cause_of_mapping(request->lacking, request->placed, &space);
  bool in_total = cause == HR_CAUSE_ADDRESS_LIMIT;
  if (!in_total && cause != HR_CAUSE_NO_RANGE) return cause == HR_CAUSE_NONE;
  size_t missing =
      space.limited && space.room < request->lacking ? request->lacking - (size_t)space.room : 0;
  size_t wanted = in_total ? missing : request->lacking;

  char reason[64];
  snprintf(reason, sizeof reason, "%s ran out of address space", request->call);
  const char *heap_bound = NULL;
  for (hr_large_kind kind = 0; kind < HR_LARGE_KINDS; kind++) {
    hr_spare spare = spare_of(kind);
    if (in_total ? makes_total(kind, spare, wanted) : makes_range(spare, wanted)) {
      if (take(kind, hr_large_in_steps(wanted), spare.bytes, reason) == NULL) return true;
    } else if (kind == HR_LARGE_HEAP && rung_if_on(kind) != NULL) {
      heap_bound = spare.bound;
    }
  }
  // A request that the whole heap could not meet is more likely a probe.
  size_t reserved = hr_heap.reserved;
  if (heap_bound != NULL && (reserved == 0 || wanted < reserved)) {
    say_refusal(HR_LARGE_HEAP, reason, heap_bound);
  }
  return false;
}

bool hr_large_rescue(const hr_request *request) {
  if (!take_turn(TURN_PATIENCE)) return false;
  bool rescued = rescue(request);
  hr_lock_release(&turn);
  if (rescued && request->shortage.bytes != 0 && !hr_options.observe &&
      hr_try_enter(TURN_PATIENCE)) {
    hr_pressure_begin(&request->shortage);
    hr_leave();
  }
  return rescued;
}

hr_spare hr_large_spare(hr_large_kind kind) {
  if (!take_turn(TURN_PATIENCE)) return (hr_spare){.bound = busy};
  hr_spare spare = spare_of(kind);
  hr_lock_release(&turn);
  return spare;
}

const char *hr_large_release(hr_large_kind kind, size_t bytes, const char *reason) {
  if (!take_turn(TURN_PATIENCE)) return busy;
  hr_spare spare = spare_of(kind);
  const char *problem = spare.bytes != 0 ? take(kind, bytes, spare.bytes, reason) : NULL;
  hr_lock_release(&turn);
  return problem == NULL && spare.bytes < bytes ? spare.bound : problem;
}
