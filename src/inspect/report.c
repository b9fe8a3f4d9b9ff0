#include "inspect/report.h"

const char *hr_state_key(hr_state state) {
  static const char keys[HR_STATES][9] = {"running", "sleeping", "io",      "futex", "mutex",
                                          "monitor", "join",     "stopped", "other", "unknown"};
  return keys[state];
}

const char *hr_runtime_key(hr_runtime_kind runtime) {
  static const char keys[][8] = {"", "cpython", "hotspot", "art"};
  return runtime == HR_NATIVE ? NULL : keys[runtime];
}

const char *hr_libc_key(hr_libc libc) {
  static const char keys[][7] = {"", "glibc", "musl", "bionic"};
  return libc == HR_LIBC_UNKNOWN ? NULL : keys[libc];
}

static const struct {
  const char *id, *text;
} notes[HR_NOTES] = {
    [HR_NOTE_CALLS_CLOSED] =
        {"calls-closed",
         "The kernel hides the threads' calls (the process is not dumpable, or "
         "ptrace is restricted), so native deadlocks cannot be seen."},
    [HR_NOTE_NO_ROOM] = {"partial", "There was no room to list every thread."},
    [HR_NOTE_BIONIC_MUTEXES] = {"no-owner",
                                "bionic records no owner for a normal mutex, so a deadlock through "
                                "one cannot be seen."},
#if !HR_IN_APP
    [HR_NOTE_NO_PERMISSION] = {"no-permission",
                               "The process is another user's, or not dumpable: its memory, stacks "
                               "and waits cannot be read. Run as root to see them."},
    [HR_NOTE_EXITED] = {"exited", "The process exited while it was read. This is what was seen."},
    [HR_NOTE_NO_OWNER] = {"no-owner",
                          "musl records no owner for a normal mutex, so a deadlock through one "
                          "cannot be seen."},
    [HR_NOTE_HOTSPOT_MONITORS] =
        {"hotspot-monitors", "HotSpot's Java locks show as futexes. jstack gives their owners."},
#endif
};

const char *hr_note_text(hr_note note) { return notes[note].text; }

static void write_address_space(hr_json_writer *json, const hr_address_space *space) {
  hr_json_put(json, "address_space:{ ceiling:%zu total:%zu free:%zu mappings:%zu used:{",
              (hr_word)space->ceiling, (hr_word)space->total, (hr_word)space->free,
              space->mappings);
  for (hr_use use = 0; use < HR_USE_KINDS; use++)
    hr_json_number(json, hr_use_key(use), (hr_word)space->used[use]);
  hr_json_put(json, "} largest_free:[");
  for (size_t i = 0; i < HR_LARGEST_FREE && space->largest_free[i].size > 0; i++) {
    const hr_range *range = &space->largest_free[i];
    hr_json_put(json, "{ start:%zx size:%zu }", (hr_word)range->start, (hr_word)range->size);
  }
  hr_json_put(json, "] }");
}

void hr_report_begin(hr_json_writer *json, const hr_snapshot *snapshot, const char *reason) {
  hr_word word_size = HR_WORD_SIZE(&snapshot->proc);
  hr_json_put(json,
              "{ format:%s version:%d reason:%s pid:%d name:%s bits:%zu libc:%s runtime:%s "
              "thread_count:%zu notes:[",
              "headroom-report", HR_REPORT_VERSION, reason, snapshot->pid, snapshot->name,
              word_size ? 8 * word_size : HR_UNKNOWN, hr_libc_key(hr_snapshot_libc(snapshot)),
              hr_runtime_key(snapshot->runtime), snapshot->thread_total);
  for (hr_note note = 0; note < HR_NOTES; note++) {
    if (snapshot->notes & 1U << note)
      hr_json_put(json, "{ id:%s text:%s }", notes[note].id, notes[note].text);
  }
  hr_json_put(json, "]");
  if (snapshot->has_space) write_address_space(json, &snapshot->space);
}

static void write_family(hr_json_writer *json, const hr_thread_family *family) {
  hr_json_put(json, "{ name:%s count:%u stack_reserved:%zu stack_used:%zu deepest:%zu states:{",
              family->name, family->count, family->stack_reserved, family->stack_used,
              family->deepest);
  for (hr_state state = 0; state < HR_STATES; state++) {
    if (family->in_state[state]) hr_json_number(json, hr_state_key(state), family->in_state[state]);
  }
  hr_json_put(json, "}");
  if (family->origin) hr_report_origin(json, family);
  hr_json_put(json, "}");
}

static void write_lock(hr_json_writer *json, const hr_snapshot *snapshot,
                       const hr_thread_view *waiter) {
  const hr_thread_view *owner = hr_snapshot_find(snapshot, waiter->owner_tid);
  if (waiter->owner_tid == 0) {
    hr_json_put(json, "lock:%zx owner:%zu", waiter->lock, HR_UNKNOWN);
  } else {
    hr_json_put(json, "lock:%zx owner:{ tid:%d name:%s }", waiter->lock,
                owner ? owner->tid : waiter->owner_tid, owner ? owner->name : NULL);
  }
}

static void write_thread(hr_json_writer *json, const hr_snapshot *snapshot,
                         const hr_thread_view *thread) {
  hr_json_put(json, "{ tid:%d name:%s family:%s state:%s", thread->tid, thread->name,
              thread->family->name, hr_state_key(thread->state));
  if (thread->stack_size > 0)
    hr_json_put(json, "stack_reserved:%zu stack_used:%zu", thread->stack_size, thread->stack_used);
  if (thread->wake_ms != HR_UNKNOWN)
    hr_json_number(json, thread->has_deadline ? "wakes_in_ms" : "timeout_ms", thread->wake_ms);
  if (thread->lock != 0) write_lock(json, snapshot, thread);
  hr_json_put(json, "}");
}

static void write_list(hr_json_writer *json, const hr_snapshot *snapshot,
                       const hr_thread_view *first) {
  for (; first; first = first->next) write_thread(json, snapshot, first);
}

void hr_report_threads(hr_json_writer *json, const hr_snapshot *snapshot) {
  hr_json_put(json, "families:[");
  for (size_t i = 0; i < snapshot->family_count; i++) write_family(json, snapshot->families[i]);

  hr_json_put(json, "] deadlocks:[");
  for (size_t i = 0; i < snapshot->deadlock_count; i++) {
    hr_json_put(json, "{ threads:[");
    write_list(json, snapshot, snapshot->deadlocks[i].members);
    hr_json_put(json, "] stuck_behind:[");
    write_list(json, snapshot, snapshot->deadlocks[i].behind);
    hr_json_put(json, "] }");
  }

  hr_json_put(json, "] locks:[");
  for (size_t i = 0; i < snapshot->lock_count; i++) {
    const hr_contended_lock *lock = &snapshot->locks[i];
    hr_json_put(json, "{ kind:%s waiters:%u", hr_state_key(lock->waiter->state), lock->waiters);
    write_lock(json, snapshot, lock->waiter);
    hr_json_put(json, "}");
  }
  hr_json_put(json, "]");

  hr_report_governor(json, snapshot);
  hr_json_put(json, "threads:[");
  for (size_t i = 0; i < snapshot->thread_count; i++)
    write_thread(json, snapshot, snapshot->threads[i]);
  hr_json_put(json, "]");
}

void hr_report_limits(hr_json_writer *json, const hr_limits *limits) {
  const hr_limit *binding = &limits->all[limits->binding];
  const hr_thread_cost *cost = &limits->cost;
  bool is_known = binding->threads_left != HR_UNKNOWN;
  hr_json_put(json,
              "binding:%s threads_left:%zu new_thread:{ like:%s stack:%zu other_bytes:%zu "
              "mappings:%u descriptors:%u new_arenas:%u too_small_free:%zu } limits:[",
              is_known ? hr_limit_describe(binding->id)->kind : NULL, binding->threads_left,
              cost->like ? cost->like->name : NULL, cost->stack, cost->other_bytes, cost->mappings,
              cost->descriptors, cost->new_arenas, cost->too_small_free);
  for (const hr_limit *limit = limits->all; limit < limits->all + limits->count; limit++) {
    const hr_limit_info *info = hr_limit_describe(limit->id);
    hr_json_put(
        json, "{ name:%s kind:%s unit:%s limit:%zu used:%zu threads_left:%zu enforced:%i binds:%i",
        info->name, info->kind, info->unit, limit->limit, limit->used, limit->threads_left,
        !limit->waived, is_known && limit == binding);
    if (limit->folder) hr_json_put(json, "cgroup:%s", limit->folder);
    hr_json_put(json, "}");
  }
  hr_json_put(json, "]");
}

void hr_report_end(hr_json_writer *json) {
  hr_json_put(json, "}");
  hr_json_finish(json);
}
