#include "governor/planner.h"

#include <errno.h>

#include "governor/announce.h"
#include "governor/dead_stacks.h"
#include "governor/events.h"
#include "governor/large.h"
#include "governor/options.h"
#include "governor/profile_hooks.h"
#include "governor/reserve.h"
#include "governor/self_report.h"
#include "governor/stack_rung.h"
#include "governor/state.h"
#include "os/sys.h"

enum {
  MOST_ATTEMPTS = 48,
  // How often a call may fail although its addresses are there. Under pressure, other threads
  // often take them first.
  MOST_FITS_IN_CALM = 2,
  MOST_FITS_UNDER_PRESSURE = 12,
  MOST_WAITS = 6, // for busy threads: 1 ms, 2 ms and so on
};
// The holder may have been stopped by a collector that is the caller.
#define LOCK_PATIENCE (2 * HR_SECOND)
// malloc keeps no more than this free at the top of its heap.
#define MOST_FREE_IN_MALLOC (64 * HR_MB)

typedef enum { REFUSE, RETRY, WAIT, ASK_LARGE } verdict;

static bool is_shortage(hr_cause cause) {
  return cause == HR_CAUSE_ADDRESS_LIMIT || cause == HR_CAUSE_NO_RANGE;
}

static bool take_in_total(hr_request *request, uint64_t missing, size_t least_members) {
  size_t spendable = request->for_thread ? 0 : hr_reserve_spendable();
  if (missing > spendable && (missing - spendable > hr_stacks_upper_bound() ||
                              !hr_stacks_can_free(missing - spendable, least_members))) {
    return false;
  }
  uint64_t freed = hr_stacks_free(missing, least_members);
  if (freed < missing && missing - freed <= spendable) {
    hr_reserve_release((size_t)(missing - freed));
    request->spent_reserve = true;
    return true;
  }
  return freed > 0;
}

static bool take_range(hr_request *request, size_t bytes, size_t least_members) {
  if (hr_stacks_free_range(bytes, least_members, !request->shrinkable)) return true;
  if (request->for_thread || bytes > HR_MB || hr_reserve_spendable() < bytes) return false;
  hr_reserve_release(bytes < HR_MB / 2 ? HR_MB / 2 : bytes);
  request->spent_reserve = true;
  return true;
}

static bool take(hr_request *request, const hr_shortage *shortage, size_t least_members) {
  bool taken = shortage->short_in_total
                   ? take_in_total(request, shortage->bytes - shortage->space.room, least_members)
                   : take_range(request, shortage->bytes, least_members);
  if (taken) hr_pressure_begin(&request->shortage);
  return taken;
}

// A new thread gives up depth itself before a family smaller than its own does.
static bool take_or_shrink(hr_request *request, const hr_shortage *shortage) {
  hr_family *family = request->shrinkable;
  if (take(request, shortage, family->members)) {
    if (family->level < request->bytes) request->bytes = family->level;
    return true;
  }
  size_t half = hr_family_halve(family, request->bytes);
  if (half == request->bytes) return take(request, shortage, 0);
  request->bytes = half;
  return true;
}

// Finds out whether `bytes` are missing, and if so climbs the ladder for them.
static bool climb(hr_request *request, size_t bytes, hr_cause *cause) {
  hr_shortage shortage = {.reclaimed = hr_threads.reclaimed, .bytes = bytes};
  *cause = hr_cause_of_mapping(bytes, request->placed, &shortage.space);
  if (!is_shortage(*cause)) return false;
  shortage.short_in_total = *cause == HR_CAUSE_ADDRESS_LIMIT;
  if (request->shortage.bytes == 0) request->shortage = shortage;
  uint64_t other = (shortage.short_in_total ? shortage.space.room + hr_stacks_upper_bound() : 0);
  size_t lost = hr_release_lost_stacks(bytes > other ? bytes - other : 0);
  if (lost != 0) {
    hr_event_add(HR_EVENT_UNUSED, lost, NULL);
    return true;
  }
  if (!hr_options.elastic || hr_options.observe) return false;
  return request->shrinkable ? take_or_shrink(request, &shortage) : take(request, &shortage, 0);
}

// Threads that were busy a moment ago may be waiting now. After a refusal, that hope has been
// tried.
static bool worth_waiting(const hr_request *request) {
  const hr_event *refusal = hr_event_latest(HR_EVENT_REFUSAL);
  return request->waits < MOST_WAITS && !(refusal && hr_sys_now() - refusal->time < HR_SECOND) &&
         request->bytes <= hr_stacks_upper_bound() + request->shortage.space.room &&
         hr_stacks_retry_busy();
}

static void wait_unlocked(hr_request *request) { hr_sleep(HR_MILLISECOND << request->waits++); }

// What the large rungs give is gone for good, so busy threads get their chance first, unless the
// request is larger than a stack.
static verdict beyond_stacks(hr_request *request, size_t bytes) {
  request->lacking = bytes;
  bool may_ask = !request->large_refused && hr_large_exists();
  if (may_ask && bytes > HR_MB) return ASK_LARGE;
  return worth_waiting(request) ? WAIT : may_ask ? ASK_LARGE : REFUSE;
}

static verdict plan(hr_request *request) {
  if (++request->attempts > MOST_ATTEMPTS) return REFUSE;
  size_t unused = hr_release_unused_stacks();
  if (unused != 0) {
    hr_event_add(HR_EVENT_UNUSED, unused, NULL);
    return RETRY;
  }
  if (climb(request, request->bytes, &request->cause)) return RETRY;
  if (is_shortage(request->cause)) return beyond_stacks(request, request->bytes);
  if (request->cause != HR_CAUSE_NONE) return REFUSE;

  // Either room has come since the call failed, or the callee needs more than it was asked for.
  if (request->fits > 0 && request->slack != 0 && request->slack < SIZE_MAX - request->bytes &&
      climb(request, request->bytes + request->slack, &request->cause)) {
    return RETRY;
  }
  if (is_shortage(request->cause) && !request->large_refused && hr_large_exists()) {
    return beyond_stacks(request, request->bytes + request->slack);
  }
  unsigned most = hr_governor.pressure ? MOST_FITS_UNDER_PRESSURE : MOST_FITS_IN_CALM;
  return request->fits++ < most ? RETRY : REFUSE;
}

// A program may try again and again at a limit, and naming the limit is slow.
static hr_cause limit_on_threads(size_t bytes) {
  static hr_cause cause;
  static uint64_t until;
  if (hr_sys_now() >= until) {
    cause = hr_cause_of_thread(bytes);
    until = hr_sys_now() + HR_SECOND;
  }
  return cause;
}

static void refuse(hr_request *request, hr_line *line) {
  if (request->cause == HR_CAUSE_NONE && request->for_thread) {
    request->cause = limit_on_threads(request->bytes);
  }
  // A larger request is more likely a probe than the end.
  if (is_shortage(request->cause) && (request->for_thread || request->bytes <= HR_RESERVE_SIZE)) {
    hr_reserve_release(SIZE_MAX);
  }
  hr_event_add(HR_EVENT_REFUSAL, request->bytes, NULL);
  hr_announce_refusal(request, line);
}

bool hr_make_room(hr_request *request) {
  if (!hr_governor.active || request->bytes == 0 || request->bytes > hr_space_bounds().size) {
    return false;
  }
  int saved_errno = errno;
  if (request->may_allocate && request->attempts == 0 && !hr_governor.pressure &&
      !hr_options.observe && request->bytes <= MOST_FREE_IN_MALLOC) {
    hr_libc_release_free_memory();
  }
  verdict next = REFUSE;
  hr_line line = {""};
  if (hr_try_enter(LOCK_PATIENCE)) {
    next = plan(request);
    if (next == REFUSE) refuse(request, &line);
    hr_leave();
  }
  hr_announce(&line);
  if (next == REFUSE) hr_report_failure(request);
  if (next == REFUSE) hr_learn_watch_trimmed();
  if (next == WAIT) wait_unlocked(request);
  if (next == ASK_LARGE) request->large_refused = !hr_large_rescue(request);
  errno = saved_errno;
  return next != REFUSE;
}

void hr_request_met(hr_request *request) {
  if (!hr_governor.pressure) return;
  int saved_errno = errno;
  hr_line line = {""};
  if (hr_try_enter(LOCK_PATIENCE)) {
    if (!request->spent_reserve) hr_pressure_keep_margins();
    hr_announce_rescue(request, &line);
    hr_leave();
  }
  hr_announce(&line);
  hr_learn_watch_trimmed();
  errno = saved_errno;
}

bool hr_admit_thread(hr_request *request) {
  if (!hr_governor.pressure) return true;
  hr_line line = {""};
  hr_enter();
  bool admitted;
  for (verdict next; !(admitted = hr_pressure_keep_margins()) &&
                     (next = beyond_stacks(request, HR_MB)) != REFUSE;) {
    hr_leave();
    if (next == WAIT) wait_unlocked(request);
    if (next == ASK_LARGE) {
      request->large_refused = !hr_large_rescue(request) || ++request->attempts > MOST_ATTEMPTS;
    }
    hr_enter();
  }
  if (admitted) {
    hr_announce_rescue(request, &line);
  } else {
    request->cause = HR_CAUSE_NO_RANGE;
    refuse(request, &line);
  }
  hr_leave();
  hr_announce(&line);
  if (!admitted) hr_report_failure(request);
  hr_learn_watch_trimmed();
  return admitted;
}
