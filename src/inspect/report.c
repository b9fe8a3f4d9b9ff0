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
  hr_json_open(json, "address_space", '{');
  hr_json_number(json, "ceiling", (hr_word)space->ceiling);
  hr_json_number(json, "total", (hr_word)space->total);
  hr_json_number(json, "free", (hr_word)space->free);
  hr_json_number(json, "mappings", space->mappings);
  hr_json_open(json, "used", '{');
  for (hr_use use = 0; use < HR_USE_KINDS; use++)
    hr_json_number(json, hr_use_key(use), (hr_word)space->used[use]);
  hr_json_close(json, '}');
  hr_json_open(json, "largest_free", '[');
  for (size_t i = 0; i < HR_LARGEST_FREE && space->largest_free[i].size > 0; i++) {
    hr_json_open(json, NULL, '{');
    hr_json_address(json, "start", (hr_word)space->largest_free[i].start);
    hr_json_number(json, "size", (hr_word)space->largest_free[i].size);
    hr_json_close(json, '}');
  }
  hr_json_close(json, ']');
  hr_json_close(json, '}');
}

void hr_report_begin(hr_json_writer *json, const hr_snapshot *snapshot, const char *reason) {
  hr_json_open(json, NULL, '{');
  hr_json_text(json, "format", "headroom-report");
  hr_json_number(json, "version", HR_REPORT_VERSION);
  hr_json_text(json, "reason", reason);
  hr_json_number(json, "pid", (hr_word)snapshot->pid);
  hr_json_text(json, "name", snapshot->name);
  hr_json_number(json, "bits",
                 HR_WORD_SIZE(&snapshot->proc) ? 8 * HR_WORD_SIZE(&snapshot->proc) : HR_UNKNOWN);
  hr_json_text(json, "libc", hr_libc_key(hr_snapshot_libc(snapshot)));
  hr_json_text(json, "runtime", hr_runtime_key(snapshot->runtime));
  hr_json_number(json, "thread_count", snapshot->thread_total);
  hr_json_open(json, "notes", '[');
  for (hr_note note = 0; note < HR_NOTES; note++) {
    if (!(snapshot->notes & 1U << note)) continue;
    hr_json_open(json, NULL, '{');
    hr_json_text(json, "id", notes[note].id);
    hr_json_text(json, "text", notes[note].text);
    hr_json_close(json, '}');
  }
  hr_json_close(json, ']');
  if (snapshot->has_space) write_address_space(json, &snapshot->space);
}

static void write_family(hr_json_writer *json, const hr_thread_family *family) {
  hr_json_open(json, NULL, '{');
  hr_json_text(json, "name", family->name);
  hr_json_number(json, "count", family->count);
  hr_json_number(json, "stack_reserved", family->stack_reserved);
  hr_json_number(json, "stack_used", family->stack_used);
  hr_json_number(json, "deepest", family->deepest);
  hr_json_open(json, "states", '{');
  for (hr_state state = 0; state < HR_STATES; state++) {
    if (family->in_state[state]) hr_json_number(json, hr_state_key(state), family->in_state[state]);
  }
  hr_json_close(json, '}');
  if (family->origin) hr_report_origin(json, family);
  hr_json_close(json, '}');
}

static void write_owner(hr_json_writer *json, const hr_snapshot *snapshot,
                        const hr_thread_view *waiter) {
  const hr_thread_view *owner = hr_snapshot_find(snapshot, waiter->owner_tid);
  if (waiter->owner_tid == 0) {
    hr_json_text(json, "owner", NULL);
    return;
  }
  hr_json_open(json, "owner", '{');
  hr_json_number(json, "tid", (hr_word)(owner ? owner->tid : waiter->owner_tid));
  hr_json_text(json, "name", owner ? owner->name : NULL);
  hr_json_close(json, '}');
}

static void write_thread(hr_json_writer *json, const hr_snapshot *snapshot,
                         const hr_thread_view *thread) {
  hr_json_open(json, NULL, '{');
  hr_json_number(json, "tid", (hr_word)thread->tid);
  hr_json_text(json, "name", thread->name);
  hr_json_text(json, "family", thread->family->name);
  hr_json_text(json, "state", hr_state_key(thread->state));
  if (thread->stack_size > 0) {
    hr_json_number(json, "stack_reserved", thread->stack_size);
    hr_json_number(json, "stack_used", thread->stack_used);
  }
  if (thread->wake_ms != HR_UNKNOWN)
    hr_json_number(json, thread->has_deadline ? "wakes_in_ms" : "timeout_ms", thread->wake_ms);
  if (thread->lock != 0) {
    hr_json_address(json, "lock", thread->lock);
    write_owner(json, snapshot, thread);
  }
  hr_json_close(json, '}');
}

static void write_list(hr_json_writer *json, const char *key, const hr_snapshot *snapshot,
                       const hr_thread_view *first) {
  hr_json_open(json, key, '[');
  for (; first; first = first->next) write_thread(json, snapshot, first);
  hr_json_close(json, ']');
}

void hr_report_threads(hr_json_writer *json, const hr_snapshot *snapshot) {
  hr_json_open(json, "families", '[');
  for (size_t i = 0; i < snapshot->family_count; i++) write_family(json, snapshot->families[i]);
  hr_json_close(json, ']');

  hr_json_open(json, "deadlocks", '[');
  for (size_t i = 0; i < snapshot->deadlock_count; i++) {
    hr_json_open(json, NULL, '{');
    write_list(json, "threads", snapshot, snapshot->deadlocks[i].members);
    write_list(json, "stuck_behind", snapshot, snapshot->deadlocks[i].behind);
    hr_json_close(json, '}');
  }
  hr_json_close(json, ']');

  hr_json_open(json, "locks", '[');
  for (size_t i = 0; i < snapshot->lock_count; i++) {
    const hr_thread_view *waiter = snapshot->locks[i].waiter;
    hr_json_open(json, NULL, '{');
    hr_json_address(json, "lock", waiter->lock);
    hr_json_text(json, "kind", hr_state_key(waiter->state));
    hr_json_number(json, "waiters", snapshot->locks[i].waiters);
    write_owner(json, snapshot, waiter);
    hr_json_close(json, '}');
  }
  hr_json_close(json, ']');

  hr_report_governor(json, snapshot);
  hr_json_open(json, "threads", '[');
  for (size_t i = 0; i < snapshot->thread_count; i++)
    write_thread(json, snapshot, snapshot->threads[i]);
  hr_json_close(json, ']');
}

static void write_cost(hr_json_writer *json, const hr_thread_cost *cost) {
  hr_json_open(json, "new_thread", '{');
  hr_json_text(json, "like", cost->like ? cost->like->name : NULL);
  hr_json_number(json, "stack", cost->stack);
  hr_json_number(json, "other_bytes", cost->other_bytes);
  hr_json_number(json, "mappings", cost->mappings);
  hr_json_number(json, "descriptors", cost->descriptors);
  hr_json_number(json, "new_arenas", cost->new_arenas);
  hr_json_number(json, "too_small_free", cost->too_small_free);
  hr_json_close(json, '}');
}

void hr_report_limits(hr_json_writer *json, const hr_limits *limits) {
  const hr_limit *binding = &limits->all[limits->binding];
  bool is_known = binding->threads_left != HR_UNKNOWN;
  hr_json_text(json, "binding", is_known ? hr_limit_describe(binding->id)->kind : NULL);
  hr_json_number(json, "threads_left", binding->threads_left);
  write_cost(json, &limits->cost);
  hr_json_open(json, "limits", '[');
  for (const hr_limit *limit = limits->all; limit < limits->all + limits->count; limit++) {
    const hr_limit_info *info = hr_limit_describe(limit->id);
    hr_json_open(json, NULL, '{');
    hr_json_text(json, "name", info->name);
    hr_json_text(json, "kind", info->kind);
    hr_json_text(json, "unit", info->unit);
    if (limit->folder) hr_json_text(json, "cgroup", limit->folder);
    hr_json_number(json, "limit", limit->limit);
    hr_json_number(json, "used", limit->used);
    hr_json_number(json, "threads_left", limit->threads_left);
    hr_json_bool(json, "enforced", !limit->waived);
    hr_json_bool(json, "binds", is_known && limit == binding);
    hr_json_close(json, '}');
  }
  hr_json_close(json, ']');
}

void hr_report_end(hr_json_writer *json) {
  hr_json_close(json, '}');
  hr_json_finish(json);
}
