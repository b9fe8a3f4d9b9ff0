// Lock cycles that hold across two samples, and the locks with most waiters.
#include "inspect/sort.h"
#include "inspect/steps.h"
#include "os/lock.h"

#define PAUSE (20 * HR_MILLISECOND)
enum { POLLER_TRIES = 20 };

static hr_word read_switches(hr_proc *proc, const hr_thread_view *thread) {
  const char *status = hr_proc_read_thread(proc, thread->tid, "status");
  return hr_proc_field(status, "voluntary_ctxt_switches:") +
         hr_proc_field(status, "nonvoluntary_ctxt_switches:");
}

static bool waits_as_before(hr_snapshot *snapshot, const hr_thread_view *thread) {
  hr_thread_view again = *thread;
  for (int tries = thread->polls ? POLLER_TRIES : 1; tries > 0; tries--) {
    if (!hr_snapshot_sample(snapshot, &again)) return false;
    hr_wait_identify_late(snapshot, &again);
    if (again.state != HR_RUNNING) break;
    hr_sleep(PAUSE / POLLER_TRIES);
  }
  return again.lock == thread->lock && again.owner_tid == thread->owner_tid;
}

// Threads are read one after another, so a busy process can show a cycle that never existed. If no
// member ran from before the second sample until after it, all of that sample was true at once.
static void confirm_cycles(hr_snapshot *snapshot) {
  enum { COUNT, SAMPLE, COUNT_AGAIN, PASSES };
  for (int pass = COUNT; pass < PASSES; pass++) {
    if (pass == SAMPLE) hr_sleep(PAUSE);
    for (size_t i = 0; i < snapshot->thread_count; i++) {
      hr_thread_view *thread = snapshot->threads[i];
      if (!snapshot->waits[i].in_cycle) continue;
      bool holds = true;
      if (pass == COUNT) {
        thread->switches = read_switches(&snapshot->proc, thread);
      } else if (pass == SAMPLE) {
        holds = waits_as_before(snapshot, thread);
      } else if (!thread->polls) {
        holds = thread->switches == read_switches(&snapshot->proc, thread);
      }
      if (!holds) snapshot->waits[i].waits_for = HR_WAIT_NONE;
    }
  }
}

static void list_deadlocks(hr_snapshot *snapshot) {
  for (size_t i = snapshot->thread_count; i-- > 0;) {
    const hr_wait_node *wait = &snapshot->waits[i];
    if (wait->cycle == HR_WAIT_NONE) continue;
    hr_deadlock *deadlock = &snapshot->deadlocks[wait->cycle];
    hr_thread_view *thread = snapshot->threads[i];
    if (!wait->in_cycle) {
      thread->next = deadlock->behind;
      deadlock->behind = thread;
    } else if (!snapshot->waits[wait->waits_for].leads_cycle) {
      thread->next = snapshot->threads[wait->waits_for];
    }
    if (wait->leads_cycle) deadlock->members = thread;
  }
}

static bool has_lower_lock(const void *a, const void *b) {
  return ((const hr_thread_view *)a)->lock < ((const hr_thread_view *)b)->lock;
}

static void rank_locks(hr_snapshot *snapshot) {
  hr_sort(snapshot->sorted, snapshot->thread_count, has_lower_lock);
  for (size_t first = 0, end = 0; first < snapshot->thread_count; first = end) {
    const hr_thread_view *waiter = snapshot->sorted[first];
    while (end < snapshot->thread_count && snapshot->sorted[end]->lock == waiter->lock) end++;
    if (waiter->lock == 0 || waiter->state == HR_JOINING) continue;
    hr_contended_lock lock = {waiter, (uint32_t)(end - first)};
    if (snapshot->lock_count < HR_MOST_LOCKS) snapshot->lock_count++;
    for (size_t i = 0; i < snapshot->lock_count; i++) {
      if (lock.waiters <= snapshot->locks[i].waiters) continue;
      hr_contended_lock lesser = snapshot->locks[i];
      snapshot->locks[i] = lock;
      lock = lesser;
    }
  }
}

void hr_snapshot_find_deadlocks(hr_snapshot *snapshot) {
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    const hr_thread_view *thread = snapshot->threads[i];
    bool gives_up = thread->wake_ms != HR_UNKNOWN;
    snapshot->waits[i].waits_for =
        gives_up ? HR_WAIT_NONE : hr_snapshot_index(snapshot, thread->owner_tid);
  }
  if (hr_wait_graph_solve(snapshot->waits, snapshot->thread_count) > 0) {
    confirm_cycles(snapshot);
    snapshot->deadlock_count = hr_wait_graph_solve(snapshot->waits, snapshot->thread_count);
    list_deadlocks(snapshot);
  }
  rank_locks(snapshot);
}
