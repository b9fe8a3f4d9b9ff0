// The governor's recent history.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "governor/family.h"

typedef enum {
  HR_EVENT_PRESSURE, // bytes: the request that failed
  HR_EVENT_UNUSED,   // bytes: dead, cached and spare stacks that were unmapped
  HR_EVENT_TRIM,     // bytes: freed from the family's live stacks
  HR_EVENT_SMALLER,  // bytes: saved by starting the family's threads smaller
  HR_EVENT_HEAP,     // bytes: given up by the Java heap
  HR_EVENT_WEBVIEW,  // bytes: of WebView's reservation
  HR_EVENT_REFUSAL,  // bytes: the request that finally failed
  HR_EVENT_CALM,     // bytes: regrown
  HR_EVENT_STORM,    // bytes: the family's stacks; see watch.h
  HR_EVENT_LEAK,     // the same
  HR_EVENT_OVERFLOW, // bytes: the shrunk stack that a member of the family outgrew
  HR_EVENT_KINDS
} hr_event_kind;

typedef struct {
  uint64_t time; // of the first, by hr_sys_now()
  uint64_t bytes;
  uint32_t count; // like events that come close together are one, with their bytes added up
  hr_event_kind kind;
  const hr_family *family; // or NULL
} hr_event;

enum { HR_EVENTS_KEPT = 64 };

typedef struct {
  hr_event ring[HR_EVENTS_KEPT]; // event n is at n % HR_EVENTS_KEPT
  atomic_int written;
  uint64_t totals[HR_EVENT_KINDS]; // each kind's count
} hr_event_log;

extern hr_event_log hr_events;

void hr_event_add(hr_event_kind kind, uint64_t bytes, const hr_family *family);
// Lets go of the lock until the next event is added. It may return early.
void hr_event_await(void);
// Ends that wait now.
void hr_event_wake(void);
// The latest event of a kind that is still kept, or NULL.
const hr_event *hr_event_latest(hr_event_kind kind);
