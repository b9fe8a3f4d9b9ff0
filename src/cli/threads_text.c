#include "cli/threads_text.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cli/terminal.h"
#include "inspect/report.h"

enum { MOST_BYSTANDERS = 10 };

static const char *const doing[HR_STATES] = {
    [HR_RUNNING] = "running",
    [HR_SLEEPING] = "sleeping",
    [HR_IN_IO] = "in I/O",
    [HR_ON_FUTEX] = "on a condition or futex",
    [HR_ON_MUTEX] = "blocked on a mutex",
    [HR_ON_MONITOR] = "blocked on a monitor",
    [HR_JOINING] = "joining a thread",
    [HR_STOPPED] = "stopped",
    [HR_OTHER_CALL] = "in another system call",
    [HR_UNSEEN] = "waiting",
};

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static hr_number_text size_or_dash(uint64_t bytes) {
  return bytes == HR_UNKNOWN ? (hr_number_text){"-"} : hr_text_size(bytes);
}

static void print_duration(FILE *out, uint64_t ms) {
  const uint64_t second = 1000, minute = 60 * second, hour = 60 * minute;
  if (ms < second) {
    fprintf(out, "%" PRIu64 " ms", ms);
  } else if (ms < 2 * minute) {
    fprintf(out, "%.1f s", (double)ms / (double)second);
  } else {
    fprintf(out, ms < 2 * hour ? "%" PRIu64 " min" : "%" PRIu64 " h",
            ms / (ms < 2 * hour ? minute : hour));
  }
}

static void print_name(FILE *out, const hr_thread_view *thread) {
  fprintf(out, "%d \"", thread->tid);
  hr_terminal_put(out, thread->name);
  fputc('"', out);
}

void hr_print_process(FILE *out, const hr_snapshot *snapshot) {
  static const char *const runtimes[] = {"", ", CPython", ", HotSpot", ", ART"};
  fprintf(out, "Process %d (", snapshot->pid);
  hr_terminal_put(out, snapshot->name);
  fprintf(out, "): %s thread%s", hr_text_count(snapshot->thread_total).text,
          plural(snapshot->thread_total));
  if (snapshot->proc.word_size) fprintf(out, ", %u-bit", 8 * snapshot->proc.word_size);
  if (hr_libc_key(snapshot->libc)) fprintf(out, " %s", hr_libc_key(snapshot->libc));
  fputs(runtimes[snapshot->runtime], out);
  const hr_governed *governed = snapshot->governed;
  if (governed) fprintf(out, ", governed, %s", governed->pressure ? "under pressure" : "calm");
  if (governed && governed->reclaimed > 0)
    fprintf(out, ", %s reclaimed", hr_text_size(governed->reclaimed).text);
  fputc('\n', out);
}

int hr_family_column_width(const hr_snapshot *snapshot) {
  enum { WIDEST = 40 };
  size_t width = HR_COMM_SIZE;
  for (size_t i = 0; i < snapshot->family_count; i++) {
    size_t length = strlen(snapshot->families[i]->name);
    if (length > width) width = length;
  }
  return width < WIDEST ? (int)width : WIDEST;
}

void hr_print_family_heading(FILE *out, int width) {
  fprintf(out, "%-*s %7s %9s %9s", width, "FAMILY", "THREADS", "STACK", "USED");
}

void hr_print_family_numbers(FILE *out, const hr_thread_family *family, int width) {
  int columns = hr_terminal_put(out, family->name);
  fprintf(out, "%*s %7s %9s %9s", columns < width ? width - columns : 0, "",
          hr_text_count(family->count).text, size_or_dash(family->stack_reserved).text,
          size_or_dash(family->stack_used).text);
}

void hr_print_family_states(FILE *out, const hr_thread_family *family) {
  const char *separator = "";
  for (hr_state state = 0; state < HR_STATES; state++) {
    uint32_t count = family->in_state[state];
    if (count == 0) continue;
    fputs(separator, out);
    if (count < family->count) fprintf(out, "%s ", hr_text_count(count).text);
    fputs(doing[state], out);
    separator = ", ";
  }
  if (family->next_wake_ms == HR_UNKNOWN) return;
  fputs(family->count > 1 ? "; the first wakes within " : "; wakes within ", out);
  print_duration(out, family->next_wake_ms);
}

static void print_place(FILE *out, const hr_code_place *place) {
  if (place->library[0] == '\0') {
    fprintf(out, "0x%zx", place->address);
    return;
  }
  hr_terminal_put(out, place->symbol);
  if (place->symbol[0]) fputs(" in ", out);
  hr_terminal_put(out, place->library);
  if (!place->symbol[0]) fprintf(out, "+0x%zx", place->offset);
}

static void print_creator(FILE *out, const hr_origin *origin) {
  fputs("    created by ", out);
  print_place(out, &origin->site);
  if (origin->java_stack == NULL) {
    fputs(", to run ", out);
    print_place(out, &origin->start);
  }
  fputc('\n', out);
  for (const char *rest = origin->java_stack; rest && *rest; rest += *rest == '\n') {
    char frame[HR_JAVA_STACK_SIZE];
    int length = (int)strcspn(rest, "\n");
    snprintf(frame, sizeof frame, "      at %.*s", length, rest);
    hr_terminal_put(out, frame);
    fputc('\n', out);
    rest += length;
  }
}

void hr_print_origin(FILE *out, const hr_thread_family *family) {
  const hr_origin *origin = family->origin;
  if (origin == NULL) return;
  print_creator(out, origin);
  if (origin->largest == family && origin->created > 1) {
    fprintf(out, "    %s created in all, %+d a minute\n", hr_text_count(origin->created).text,
            origin->growth_per_minute);
  }
  if (family->shrunk > 0) {
    fprintf(out, "    %s on smaller stacks, %s reclaimed", hr_text_count(family->shrunk).text,
            hr_text_size(family->reclaimed).text);
    fprintf(out, ", %s live trim%s\n", hr_text_count(origin->trims).text, plural(origin->trims));
  }
}

static void print_owner(FILE *out, const hr_snapshot *snapshot, const hr_thread_view *waiter) {
  const hr_thread_view *owner = hr_snapshot_find(snapshot, waiter->owner_tid);
  if (owner) {
    fputs("held by ", out);
    print_name(out, owner);
  } else if (waiter->owner_tid) {
    fprintf(out, "held by %d, which has exited or is in another process", waiter->owner_tid);
  } else {
    fputs("whose owner is not recorded", out);
  }
}

void hr_print_thread(FILE *out, const hr_snapshot *snapshot, const hr_thread_view *thread) {
  fputs("  ", out);
  print_name(out, thread);
  const hr_thread_view *owner = hr_snapshot_find(snapshot, thread->owner_tid);
  if (thread->state == HR_JOINING && owner) {
    fputs(" waits to join ", out);
    print_name(out, owner);
  } else if (thread->lock != 0) {
    fprintf(out, " waits for %s 0x%zx, ", hr_state_key(thread->state), thread->lock);
    print_owner(out, snapshot, thread);
  } else {
    fprintf(out, " is %s", doing[thread->state]);
  }
  if (thread->wake_ms != HR_UNKNOWN) {
    fputs(thread->has_deadline ? ", for another " : ", for at most ", out);
    print_duration(out, thread->wake_ms);
  }
  fputc('\n', out);
}

static size_t length_of(const hr_thread_view *list) {
  size_t length = 0;
  for (; list; list = list->next) length++;
  return length;
}

void hr_print_deadlocks(FILE *out, const hr_snapshot *snapshot) {
  for (size_t i = 0; i < snapshot->deadlock_count; i++) {
    const hr_deadlock *deadlock = &snapshot->deadlocks[i];
    size_t members = length_of(deadlock->members), behind = length_of(deadlock->behind);
    fprintf(out, "\nDeadlock of %zu thread%s:\n", members, plural(members));
    for (const hr_thread_view *thread = deadlock->members; thread; thread = thread->next)
      hr_print_thread(out, snapshot, thread);
    if (behind > 0) fprintf(out, "Stuck behind it, and not part of it:\n");
    const hr_thread_view *thread = deadlock->behind;
    for (size_t shown = 0; thread && shown < MOST_BYSTANDERS; shown++, thread = thread->next)
      hr_print_thread(out, snapshot, thread);
    if (thread) fprintf(out, "  and %s more\n", hr_text_count(behind - MOST_BYSTANDERS).text);
  }
}

void hr_print_locks(FILE *out, const hr_snapshot *snapshot) {
  if (snapshot->lock_count > 0) fputs("\nMost contended locks:\n", out);
  for (size_t i = 0; i < snapshot->lock_count; i++) {
    const hr_contended_lock *lock = &snapshot->locks[i];
    fprintf(out, "  %s waiting for %s 0x%zx, ", hr_text_count(lock->waiters).text,
            hr_state_key(lock->waiter->state), lock->waiter->lock);
    print_owner(out, snapshot, lock->waiter);
    fputc('\n', out);
  }
}

static void print_leak(FILE *out, const hr_origin *origin, uint64_t threads, const char *fault) {
  fputs("\nLeak: ", out);
  hr_terminal_put(out, hr_origin_title(origin));
  fprintf(out, " has %s thread%s %s.\n", hr_text_count(threads).text, plural(threads), fault);
  print_creator(out, origin);
}

void hr_print_leaks(FILE *out, const hr_snapshot *snapshot) {
  for (size_t i = 0; snapshot->governed && i < snapshot->governed->origin_count; i++) {
    const hr_origin *origin = snapshot->governed->origins[i];
    if (origin && origin->only_grows) print_leak(out, origin, origin->members, "and only grows");
    if (origin && origin->unjoined > 0)
      print_leak(out, origin, origin->unjoined, "that exited without being joined or detached");
  }
}

void hr_print_timeline(FILE *out, const hr_snapshot *snapshot, size_t most) {
  const hr_governed *governed = snapshot->governed;
  if (governed == NULL || governed->event_count == 0) return;
  fputs("\nRecent rungs and pressure:\n", out);
  size_t count = governed->event_count;
  for (size_t i = count > most ? count - most : 0; i < count; i++) {
    const hr_timeline_event *event = &governed->events[i];
    const hr_origin *origin = hr_governed_origin(governed, event->origin);
    uint64_t age = governed->uptime_ms > event->time_ms ? governed->uptime_ms - event->time_ms : 0;
    fprintf(out, "  %7.1f s ago  ", (double)age / 1000);
    int columns = hr_terminal_put(out, event->name);
    fprintf(out, "%*s %9s", columns < 9 ? 9 - columns : 0, "", hr_text_size(event->bytes).text);
    if (event->count > 1) fprintf(out, " in %s steps", hr_text_count(event->count).text);
    if (origin) fputs(", ", out);
    if (origin) hr_terminal_put(out, hr_origin_title(origin));
    fputc('\n', out);
  }
}

void hr_print_notes(FILE *out, const hr_snapshot *snapshot) {
  if (snapshot->notes) fputc('\n', out);
  for (hr_note note = 0; note < HR_NOTES; note++) {
    if (snapshot->notes & 1U << note) fprintf(out, "Note: %s\n", hr_note_text(note));
  }
}
