// What one thread is doing, from its stat and syscall files.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "inspect/call_kind.h"
#include "inspect/futex.h"
#include "inspect/steps.h"
#include "os/sys.h"

enum { ARGUMENTS = 6, RELATIVE = -1, ABSOLUTE_TIME_FLAG = 1 };

// Reads the timespec at `address`, which is a time on `clock`, or a duration if that is RELATIVE.
static void read_timeout(const hr_proc *proc, hr_thread_view *thread, hr_word address, bool time64,
                         int clock) {
  enum { MS_PER_SECOND = 1000, NS_PER_MS = 1000000 };
  const hr_word longest = HR_UNKNOWN / MS_PER_SECOND / 2;
  long now[2] = {0, 0};
  if (address == 0) return;
  if (clock != RELATIVE) {
    if (clock < 0 || hr_syscall(SYS_clock_gettime, clock, now) != 0) return;
    thread->has_deadline = true;
  }
  hr_word seconds = hr_proc_peek_word(proc, address, 0);
  hr_word nanoseconds = hr_proc_peek_word(proc, address, time64 ? 2 : 1);
  hr_word ahead = seconds - (hr_word)now[0], gone_ms = (hr_word)now[1] / NS_PER_MS;
  hr_word ms = (ahead < longest ? ahead : longest) * MS_PER_SECOND + nanoseconds / NS_PER_MS;
  thread->wake_ms = seconds < (hr_word)now[0] || ms < gone_ms ? 0 : ms - gone_ms;
}

static void read_futex(hr_snapshot *snapshot, hr_thread_view *thread, const hr_word *arguments,
                       bool time64) {
  thread->futex = arguments[0];
  thread->futex_operation = (uint16_t)arguments[1];
  thread->futex_value = (uint32_t)arguments[2];
  unsigned command = arguments[1] & HR_FUTEX_COMMAND;
  bool realtime = arguments[1] & HR_FUTEX_REALTIME || command == HR_FUTEX_LOCK_PI;
  int clock = realtime ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  read_timeout(&snapshot->proc, thread, arguments[3], time64,
               command == HR_FUTEX_WAIT ? RELATIVE : clock);
  hr_wait_identify(snapshot, thread);
}

static hr_state state_by_function(hr_proc *proc, int tid) {
  const char *function = hr_proc_read_thread(proc, tid, "wchan");
  switch (hr_call_kind_by_function(function)) {
    case HR_CALL_FUTEX:
      return HR_ON_FUTEX;
    case HR_CALL_NANOSLEEP:
      return HR_SLEEPING;
    case HR_CALL_IO:
      return HR_IN_IO;
    default:
      return strlen(function) > 1 ? HR_OTHER_CALL : HR_UNSEEN; // "0" when it is hidden
  }
}

// The syscall file holds "running", or "-1 SP PC" outside a call, or "NUMBER ARGUMENTS... SP PC".
static void read_call(hr_snapshot *snapshot, hr_thread_view *thread, const char *call) {
  hr_proc *proc = &snapshot->proc;
  hr_word number = hr_proc_number(call, 0), arguments[ARGUMENTS];
  hr_word word_mask = HR_WORD_SIZE(proc) == 4 ? UINT32_MAX : HR_UNKNOWN;
  thread->state = *call == 'r' ? HR_RUNNING : HR_OTHER_CALL;
  if (*call == 'r') return;
  thread->stack_pointer = hr_proc_number(call, *call == '-' ? 1 : 1 + ARGUMENTS) & word_mask;
  if (*call == '-') return;
  for (unsigned i = 0; i < ARGUMENTS; i++) arguments[i] = hr_proc_number(call, 1 + i) & word_mask;

  hr_call_kind kind = hr_call_kind_of(number, HR_WORD_SIZE(proc));
  switch (kind) {
    case HR_CALL_FUTEX:
    case HR_CALL_FUTEX_TIME64:
      thread->state = HR_ON_FUTEX;
      read_futex(snapshot, thread, arguments, kind == HR_CALL_FUTEX_TIME64);
      break;
    case HR_CALL_NANOSLEEP:
      thread->state = HR_SLEEPING;
      read_timeout(proc, thread, arguments[0], false, RELATIVE);
      break;
    case HR_CALL_CLOCK_NANOSLEEP:
    case HR_CALL_CLOCK_NANOSLEEP_TIME64:
      thread->state = HR_SLEEPING;
      read_timeout(proc, thread, arguments[2], kind == HR_CALL_CLOCK_NANOSLEEP_TIME64,
                   arguments[1] & ABSOLUTE_TIME_FLAG ? (int)arguments[0] : RELATIVE);
      break;
    case HR_CALL_IO:
      thread->state = HR_IN_IO;
      break;
    case HR_CALL_RESUMED:
      thread->state = state_by_function(proc, thread->tid);
      break;
    case HR_CALL_OTHER:
      break;
  }
}

// Reads the name, which may hold any byte, and returns the state's letter, or 0.
static char read_stat(hr_proc *proc, hr_thread_view *thread) {
  const char *stat = hr_proc_read_thread(proc, thread->tid, "stat");
  const char *start = strchr(stat, '('), *end = strrchr(stat, ')');
  if (start == NULL || end == NULL || end < start || end[1] == '\0') return '\0';
  snprintf(thread->name, sizeof thread->name, "%.*s", (int)(end - start) - 1, start + 1);
  return end[2];
}

void hr_snapshot_use_published_wait(hr_snapshot *snapshot, hr_thread_view *thread) {
  if (thread->published_futex_at == 0 || thread->futex != 0) return;
  if (thread->state != HR_ON_FUTEX && thread->state != HR_UNSEEN) return;
  thread->futex = hr_proc_peek_word(&snapshot->proc, thread->published_futex_at, 0);
  if (thread->futex == 0) return;
  thread->state = HR_ON_FUTEX;
  hr_wait_identify_art_futex(snapshot, thread);
}

bool hr_snapshot_sample(hr_snapshot *snapshot, hr_thread_view *thread) {
  hr_proc *proc = &snapshot->proc;
  char letter = read_stat(proc, thread);
  if (letter == '\0' || letter == 'Z' || letter == 'X') return false;
  thread->state = HR_RUNNING;
  thread->has_deadline = thread->polls = false;
  thread->futex = thread->lock = 0;
  thread->futex_operation = 0;
  thread->futex_value = 0;
  thread->owner_tid = 0;
  thread->wake_ms = HR_UNKNOWN;
  if (thread->inner_tid == snapshot->calling_tid) {
    thread->stack_pointer = (uintptr_t)__builtin_frame_address(0);
    return true;
  }

  bool closed = !snapshot->has_space || snapshot->notes & 1U << HR_NOTE_CALLS_CLOSED;
  const char *call = closed ? "" : hr_proc_read_thread(proc, thread->tid, "syscall");
  if (*call != '\0') {
    read_call(snapshot, thread, call);
  } else {
    if (!closed && (proc->error == EACCES || proc->error == EPERM))
      hr_snapshot_note(snapshot, HR_NOTE_CALLS_CLOSED);
    if (letter != 'R') thread->state = state_by_function(proc, thread->tid);
    hr_snapshot_use_published_wait(snapshot, thread);
  }
  if (letter == 'D' && (thread->state == HR_OTHER_CALL || thread->state == HR_UNSEEN))
    thread->state = HR_IN_IO;
  // A stopped thread keeps the lock that it waited for, and will wait for it again.
  if ((letter == 'T' || letter == 't') && thread->lock == 0) thread->state = HR_STOPPED;
  return true;
}
