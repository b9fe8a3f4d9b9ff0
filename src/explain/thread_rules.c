// The lines that list threads and their locks, in ART's traces, jstack dumps and hs_err files.
#include <stdlib.h>
#include <string.h>

#include "explain/reader.h"

enum { NATIVE, JAVA };

void hr_reader_add_thread(hr_reader *reader, hr_text name, uint64_t id, bool from_java) {
  hr_process *process = hr_reader_process(reader);
  hr_thread_dump *dump = &process->dump;
  memset(&reader->thread, 0, sizeof reader->thread);
  // One file may list a process's threads both ways; only Java's list shows the locks.
  if (dump->from_java && !from_java) return;
  if (from_java && !dump->from_java) hr_thread_dump_clear(dump);
  if (dump->threads.count == 0) dump->place = reader->place;
  dump->from_java = from_java;
  hr_record_count_entry(reader->record, reader->place);
  *HR_APPEND(dump->threads) =
      (hr_dumped_thread){.name = hr_text_copy(name, HR_LONGEST_NAME), .id = id};
  reader->thread.process = process;
  reader->thread.index = dump->threads.count - 1;
}

static void add_thread(hr_reader *reader, const hr_captures *found, unsigned kind) {
  // The Play Console puts a short heading of its own above ART's.
  const hr_process *listed = reader->thread.process;
  uint64_t id = found->numbers[0];
  if (listed && id != 0 && listed == hr_reader_process(reader) &&
      listed->dump.threads.items[reader->thread.index].id == id) {
    return;
  }
  hr_reader_add_thread(reader, found->texts[0], id, kind == JAVA);
}

// A later dump replaces an earlier one, whose ids it may use again.
static void restart_list(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)found, (void)unused;
  hr_process *process = hr_reader_process(reader);
  if (process->pid == 0 && process->dump.from_java) process = hr_reader_start_dump(reader);
  hr_thread_dump_clear(&process->dump);
  reader->thread.process = NULL;
}

// NULL outside a thread's stack, and for a line that another process logged in between.
static hr_dumped_thread *current_thread(hr_reader *reader) {
  hr_process *process = reader->thread.process;
  if (process == NULL || process != hr_reader_process(reader)) return NULL;
  return &process->dump.threads.items[reader->thread.index];
}

static void wait_for(hr_reader *reader, uint64_t lock, uint64_t owner_id) {
  hr_dumped_thread *thread = current_thread(reader);
  if (thread == NULL || reader->thread.is_timed) return;
  free(thread->wait.text);
  thread->wait = hr_reader_quote(reader);
  if (lock != 0) thread->lock = lock;
  if (owner_id != 0) thread->owner_id = owner_id;
}

static void waits(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  wait_for(reader, found->numbers[0], 0);
}

static void waits_for_owner(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  wait_for(reader, 0, found->numbers[0]);
}

// Object.wait() gives the monitor up, though a frame below still says "locked". Once notified, the
// thread is blocked until it has the monitor again.
static void releases(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  reader->thread.released = found->numbers[0];
  reader->thread.releases_next = found->numbers[0] == 0;
  if (reader->thread.is_blocked) wait_for(reader, found->numbers[0], 0);
}

static void holds(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  uint64_t lock = found->numbers[0];
  if (current_thread(reader) == NULL) return;
  if (reader->thread.releases_next) releases(reader, found, 0);
  if (lock == reader->thread.released) return;
  hr_record_count_entry(reader->record, reader->place);
  *HR_APPEND(reader->thread.process->dump.held) = (hr_thread_key){lock, reader->thread.index};
}

static void set_state(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  hr_captures none;
  reader->thread.is_blocked = hr_pattern_starts("BLOCKED", found->texts[0], &none);
  reader->thread.is_timed = hr_pattern_starts("TIMED_WAITING", found->texts[0], &none);
}

static void name_reported_thread(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  hr_text name = found->texts[0];
  reader->thread.process = NULL;
  reader->thread.reported_length = name.length < HR_LONGEST_NAME ? name.length : HR_LONGEST_NAME;
  memcpy(reader->thread.reported_name, name.at, reader->thread.reported_length);
}

static void add_reported_wait(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  if (reader->thread.reported_length == 0) return;
  hr_text name = {reader->thread.reported_name, reader->thread.reported_length};
  hr_thread_dump *dump = &hr_reader_process(reader)->dump;
  if (dump->place.file == NULL) dump->place = reader->place;
  hr_record_count_entry(reader->record, reader->place);
  *HR_APPEND(dump->reported) = (hr_dumped_thread){
      .name = hr_text_copy(name, HR_LONGEST_NAME),
      .owner_name = hr_text_copy(found->texts[0], HR_LONGEST_NAME),
      .wait = hr_reader_quote(reader),
  };
}

const hr_line_rule hr_thread_rules[] = {
    // ART and Dalvik
    {"DALVIK THREADS", restart_list, 0},
    {"\"%t\" %sprio=%d tid=%n%_", add_thread, JAVA},
    {"\"%t\" tid=%n%_", add_thread, JAVA}, // the Play Console's
    {"\"%t\" prio=%d (not attached)", add_thread, JAVA},
    {"\"%t\" sysTid=%d", add_thread, NATIVE},
    {"- waiting to lock %s held by thread %n", waits_for_owner, 0},
    {"- waiting to lock %s held by tid=%n", waits_for_owner, 0},
    {"- waiting to lock %s held by threadid=%n", waits_for_owner, 0},

    // jstack
    {"\"%t\" %stid=0x%x", add_thread, JAVA},
    {"java.lang.Thread.State: %t", set_state, 0},
    {"- waiting to lock <%h>", waits, 0},
    {"- waiting to re-lock in wait() <%h>", waits, 0},
    {"- waiting to re-lock in wait() <%h>", releases, 0},
    {"- parking to wait for%_<%h>", waits, 0},
    {"- waiting on <%h>", releases, 0},
    {"- waiting on <no object", releases, 0},
    {"- locked <%h>", holds, 0},
    {"- <%h> (a ", holds, 0},
    {"\"%t\":%$", name_reported_thread, 0},
    {"which is held by \"%t\"%$", add_reported_wait, 0},
    {"in JNI, which is held by \"%t\"%$", add_reported_wait, 0},

    // hs_err
    {"0x%x %sThread \"%t\" %sid=%d", add_thread, NATIVE},
    {"=>0x%x %sThread \"%t\" %sid=%d", add_thread, NATIVE},
    {NULL, NULL, 0},
};
