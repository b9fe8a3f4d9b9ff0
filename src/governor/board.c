#include "governor/board.h"

#include "governor/events.h"
#include "governor/state.h"
#include "os/sys.h"

uint64_t hr_start_time;
static hr_board_wait waits[HR_BOARD_WAITS];

static const char event_names[HR_EVENT_KINDS][HR_EVENT_NAME_SIZE] = {
    [HR_EVENT_PRESSURE] = "pressure", [HR_EVENT_UNUSED] = "unused",
    [HR_EVENT_TRIM] = "trim",         [HR_EVENT_SMALLER] = "smaller",
    [HR_EVENT_HEAP] = "heap",         [HR_EVENT_WEBVIEW] = "webview",
    [HR_EVENT_REFUSAL] = "refusal",   [HR_EVENT_CALM] = "calm",
    [HR_EVENT_STORM] = "storm",       [HR_EVENT_LEAK] = "leak",
    [HR_EVENT_OVERFLOW] = "overflow",
};

_Static_assert(HR_EVENT_KINDS == 11, "name the new event above, and in docs/report.md");
_Static_assert((int)HR_EVENTS_KEPT == HR_BOARD_EVENTS, "inspectors must know the ring's size");
_Static_assert((int)HR_THREAD_RUNNING == HR_BOARD_THREAD_RUNNING, "and a running thread's state");
_Static_assert(sizeof(hr_family) <= HR_BOARD_LARGEST_RECORD, "and have room for a family");

#define WHOLE(type) \
  { 0, sizeof(type) }
#define PLACE(type, field) \
  { offsetof(type, field), sizeof(((type *)0)->field) }

// NOLINTBEGIN(bugprone-sizeof-expression): some of the fields are pointers
const hr_board hr_this_board = {
    .magic = HR_BOARD_MAGIC,
    .addresses =
        {
            [HR_AT_BOARD] = &hr_this_board,
            [HR_AT_STARTED] = &hr_start_time,
            [HR_AT_PRESSURE] = (const void *)&hr_governor.pressure,
            [HR_AT_FAMILIES] = &hr_families,
            [HR_AT_FAMILY_COUNT] = &hr_family_count,
            [HR_AT_FIRST_BLOCK] = &hr_thread_blocks,
            [HR_AT_EVENTS] = hr_events.ring,
            [HR_AT_EVENTS_WRITTEN] = (const void *)&hr_events.written,
            [HR_AT_EVENT_NAMES] = event_names,
            [HR_AT_WAITS] = waits,
        },
    .fields =
        {
            [HR_OF_FAMILY] = WHOLE(hr_family),
            [HR_OF_FAMILY_NAME] = PLACE(hr_family, name),
            [HR_OF_FAMILY_LABEL] = PLACE(hr_family, label),
            [HR_OF_FAMILY_SITE] = PLACE(hr_family, creator.site),
            [HR_OF_FAMILY_START] = PLACE(hr_family, creator.start),
            [HR_OF_FAMILY_FULL_SPAN] = PLACE(hr_family, policy.span),
            [HR_OF_FAMILY_MEMBERS] = PLACE(hr_family, members),
            [HR_OF_FAMILY_UNJOINED] = PLACE(hr_family, unjoined),
            [HR_OF_FAMILY_CREATED] = PLACE(hr_family, created),
            [HR_OF_FAMILY_TRIMS] = PLACE(hr_family, trims),
            [HR_OF_FAMILY_TREND] = PLACE(hr_family, watch.trend),
            [HR_OF_FAMILY_JAVA_STACK] = PLACE(hr_family, watch.creator_stack),

            [HR_OF_BLOCK] = WHOLE(hr_thread_block),
            [HR_OF_BLOCK_NEXT] = PLACE(hr_thread_block, next),
            [HR_OF_BLOCK_RECORDS] = PLACE(hr_thread_block, records),
            [HR_OF_BLOCK_USED] = PLACE(hr_thread_block, used),

            [HR_OF_THREAD] = WHOLE(hr_thread),
            [HR_OF_THREAD_STATE] = PLACE(hr_thread, state),
            [HR_OF_THREAD_TID] = PLACE(hr_thread, tid),
            [HR_OF_THREAD_FAMILY] = PLACE(hr_thread, family),
            [HR_OF_THREAD_STACK_LOW] = PLACE(hr_thread, stack.low),
            [HR_OF_THREAD_STACK_HIGH] = PLACE(hr_thread, stack.high),
            [HR_OF_THREAD_PARKED_SP] = PLACE(hr_thread, parked_sp),
            [HR_OF_THREAD_FUTEX] = PLACE(hr_thread, parked_futex),

            [HR_OF_EVENT] = WHOLE(hr_event),
            [HR_OF_EVENT_TIME] = PLACE(hr_event, time),
            [HR_OF_EVENT_BYTES] = PLACE(hr_event, bytes),
            [HR_OF_EVENT_COUNT] = PLACE(hr_event, count),
            [HR_OF_EVENT_KIND] = PLACE(hr_event, kind),
            [HR_OF_EVENT_FAMILY] = PLACE(hr_event, family),
        },
};
// NOLINTEND(bugprone-sizeof-expression)

atomic_uintptr_t *hr_board_begin_wait(hr_thread *self, uintptr_t futex) {
  if (self != NULL) {
    atomic_store_explicit(&self->parked_futex, futex, memory_order_relaxed);
    return &self->parked_futex;
  }
  uintptr_t tid = (uintptr_t)hr_syscall(SYS_gettid);
  for (size_t i = 0; i < HR_BOARD_WAITS; i++) {
    hr_board_wait *wait = &waits[(tid + i) % HR_BOARD_WAITS];
    uintptr_t none = 0;
    if (wait->futex != 0 || !atomic_compare_exchange_strong(&wait->futex, &none, futex)) continue;
    wait->tid = tid;
    wait->stack_pointer = (uintptr_t)__builtin_frame_address(0);
    return &wait->futex;
  }
  return NULL;
}
