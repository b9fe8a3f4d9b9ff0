#include "governor/watch.h"

#include <stdlib.h>
#include <time.h>

#include "governor/events.h"
#include "governor/state.h"

enum {
  COARSE_MONOTONIC_CLOCK = 6,
  ALERT_INTERVAL = 60,
  // A program that starts a batch of threads and then joins them is done well within this.
  MANY_UNJOINED = 16,
  UNJOINED_GRACE = 5,
  // A stack trace costs as much as several threads do, so one-off names get only so many.
  FREE_STACKS = 32,
  MEMBERS_WORTH_A_STACK = 8,
};

static uint32_t note_members(hr_family *family) {
  struct timespec time = {0};
  clock_gettime(COARSE_MONOTONIC_CLOCK, &time);
  uint32_t now = (uint32_t)time.tv_sec;
  hr_watch *watch = &family->watch;
  hr_trend_note(&watch->trend, now, (uint32_t)family->members);
  if (family->unjoined < MANY_UNJOINED) {
    watch->unjoined_since = 0;
  } else if (watch->unjoined_since == 0) {
    watch->unjoined_since = now;
  }
  return now;
}

void hr_watch_members(hr_family *family) { note_members(family); }

static void alert(hr_event_kind kind, const hr_family *family, uint32_t now, uint32_t *next) {
  if (now < *next) return;
  *next = now + ALERT_INTERVAL;
  hr_event_add(kind, (uint64_t)(family->members + family->unjoined) * family->level, family);
}

void hr_watch_birth(hr_family *family) {
  hr_watch *watch = &family->watch;
  uint32_t now = note_members(family);
  if (hr_trend_is_storm(&watch->trend, now)) {
    alert(HR_EVENT_STORM, family, now, &watch->next_storm_alert);
  }
  if (hr_trend_only_grows(&watch->trend, now) ||
      (watch->unjoined_since != 0 && now - watch->unjoined_since >= UNJOINED_GRACE)) {
    alert(HR_EVENT_LEAK, family, now, &watch->next_leak_alert);
  }
}

void hr_watch_creator(hr_family *family) {
  static char *owned[HR_MOST_FAMILIES]; // outlives a family whose place is given to another
  static unsigned taken;
  if (family->watch.creator_stack != NULL) return;
  hr_enter();
  bool worth_it = taken < FREE_STACKS || family->members >= MEMBERS_WORTH_A_STACK;
  taken += worth_it;
  hr_leave();
  if (!worth_it) return;
  char *stack = family->creator.runtime->caller_stack();
  hr_enter();
  char *unwanted = stack;
  if (family->watch.creator_stack == NULL) {
    // Subtracting the pointers would link 32-bit ARM's signed division, for this line alone.
    size_t place = ((uintptr_t)family - (uintptr_t)hr_families) / sizeof *family;
    unwanted = owned[place];
    owned[place] = stack;
    family->watch.creator_stack = stack ? stack : "";
  }
  hr_leave();
  free(unwanted);
}
