#include "governor/events.h"

#include <limits.h>

#include "governor/state.h"
#include "os/lock.h"
#include "os/sys.h"

#define CLOSE_TOGETHER HR_SECOND

hr_event_log hr_events;
static bool awaited;
static atomic_int wakes; // a count, since several threads may wait

static hr_event *from_latest(unsigned age) {
  unsigned written = (unsigned)hr_events.written;
  if (age >= written || age >= HR_EVENTS_KEPT) return NULL;
  return &hr_events.ring[(written - 1 - age) % HR_EVENTS_KEPT];
}

static bool changes_phase(hr_event_kind kind) {
  return kind == HR_EVENT_PRESSURE || kind == HR_EVENT_CALM;
}

void hr_event_add(hr_event_kind kind, uint64_t bytes, const hr_family *family) {
  uint64_t now = hr_sys_now();
  hr_events.totals[kind]++;
  hr_event_wake();
  hr_event *event;
  for (unsigned age = 0; !changes_phase(kind) && (event = from_latest(age)) != NULL; age++) {
    if (changes_phase(event->kind) || now - event->time > CLOSE_TOGETHER) break;
    if (event->kind != kind || event->family != family) continue;
    event->bytes += bytes;
    event->count++;
    return;
  }
  event = &hr_events.ring[(unsigned)hr_events.written % HR_EVENTS_KEPT];
  *event = (hr_event){now, bytes, 1, kind, family};
  hr_events.written++;
}

const hr_event *hr_event_latest(hr_event_kind kind) {
  const hr_event *event;
  for (unsigned age = 0; (event = from_latest(age)) != NULL && event->kind != kind;) age++;
  return event;
}

void hr_event_wake(void) {
  if (!awaited) return;
  awaited = false;
  wakes++;
  hr_futex_wake(&wakes, INT_MAX);
}

void hr_event_await(void) {
  int seen = wakes;
  awaited = true;
  hr_leave();
  hr_futex_wait(&wakes, seen, HR_FOREVER);
  hr_enter();
}
