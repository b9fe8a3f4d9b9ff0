#include "inspect/governed.h"

#include <stdio.h>
#include <string.h>

#include "inspect/steps.h"
#include "inspect/trend.h"
#include "os/lock.h"
#include "os/sys.h"

enum { MOST_ORIGINS = 1024, LARGE_FAMILY = 16 };

// A copy of one record, so that its fields come from nearly the same instant.
typedef struct {
  hr_proc *proc;
  hr_governed *governed;
  hr_word address;
  char bytes[HR_BOARD_LARGEST_RECORD];
} record;

static bool load(record *copy, hr_board_field kind, hr_word array, hr_word index) {
  size_t size = copy->governed->fields[kind].size;
  copy->address = array + index * size;
  return hr_proc_peek(copy->proc, copy->address, copy->bytes, size);
}

static void copy_field(const record *copy, hr_board_field field, void *into, size_t most) {
  hr_board_place place = copy->governed->fields[field];
  memcpy(into, copy->bytes + place.offset, place.size < most ? place.size : most);
}

static hr_word number(const record *copy, hr_board_field field) {
  hr_word value = 0;
  copy_field(copy, field, &value, sizeof value);
  return value;
}

static hr_word family_index(const record *copy, hr_board_field field) {
  const hr_governed *governed = copy->governed;
  return (number(copy, field) - governed->families) / governed->fields[HR_OF_FAMILY].size;
}

// Text may end just before an unmapped page, so it is read in pieces that cross none.
static const char *read_java_stack(hr_proc *proc, hr_word address) {
  enum { PIECE = 256 };
  if (address == 0 || hr_proc_room(proc) < HR_SNAPSHOT_LEAST_MEMORY) return NULL;
  char *text = hr_proc_take(proc, HR_JAVA_STACK_SIZE + PIECE + 1);
  size_t length = 0;
  while (length < HR_JAVA_STACK_SIZE && strlen(text) == length) {
    size_t piece = PIECE - (size_t)((address + length) % PIECE);
    hr_proc_peek(proc, address + length, text + length, piece);
    length += piece;
  }
  proc->unused = text + strlen(text) + 1;
  return *text ? text : NULL;
}

static bool is_in_timeline(const hr_governed *governed, size_t index) {
  for (size_t i = 0; i < governed->event_count; i++) {
    if (governed->events[i].origin == index) return true;
  }
  return false;
}

static hr_origin *read_origin(record *copy, size_t index, uint32_t now, hr_word least_threads) {
  hr_governed *governed = copy->governed;
  if (!load(copy, HR_OF_FAMILY, governed->families, index)) return NULL;
  hr_word members = number(copy, HR_OF_FAMILY_MEMBERS);
  hr_word unjoined = number(copy, HR_OF_FAMILY_UNJOINED);
  if (members + unjoined < least_threads) return NULL;
  if (members + unjoined == 0 && !is_in_timeline(governed, index)) return NULL;
  if (hr_proc_room(copy->proc) < HR_SNAPSHOT_LEAST_MEMORY / 3) return NULL;

  hr_origin *origin = hr_proc_take(copy->proc, sizeof *origin);
  copy_field(copy, HR_OF_FAMILY_NAME, origin->name, sizeof origin->name - 1);
  origin->names_members = origin->name[0] != '\0';
  if (!origin->names_members)
    copy_field(copy, HR_OF_FAMILY_LABEL, origin->name, sizeof origin->name - 1);
  origin->site.address = number(copy, HR_OF_FAMILY_SITE);
  origin->start.address = number(copy, HR_OF_FAMILY_START);
  origin->full_span = number(copy, HR_OF_FAMILY_FULL_SPAN);
  origin->members = members;
  origin->unjoined = unjoined;
  origin->created = number(copy, HR_OF_FAMILY_CREATED);
  origin->trims = number(copy, HR_OF_FAMILY_TRIMS);
  hr_trend trend = {0};
  copy_field(copy, HR_OF_FAMILY_TREND, &trend, sizeof trend);
  origin->growth_per_minute = hr_trend_per_minute(&trend, now);
  origin->only_grows = hr_trend_only_grows(&trend, now);
  origin->java_stack = read_java_stack(copy->proc, number(copy, HR_OF_FAMILY_JAVA_STACK));
  return origin;
}

static void read_events(record *copy, uint64_t started) {
  hr_governed *governed = copy->governed;
  const hr_word *at = governed->addresses;
  hr_word written = hr_proc_peek_number(copy->proc, at[HR_AT_EVENTS_WRITTEN], sizeof(uint32_t));
  size_t count = written < HR_BOARD_EVENTS ? (size_t)written : HR_BOARD_EVENTS;
  governed->events = hr_proc_take(copy->proc, count * sizeof *governed->events);
  for (hr_word n = written - count; n < written; n++) {
    if (!load(copy, HR_OF_EVENT, at[HR_AT_EVENTS], n % HR_BOARD_EVENTS)) continue;
    hr_timeline_event *event = &governed->events[governed->event_count++];
    hr_proc_peek(copy->proc,
                 at[HR_AT_EVENT_NAMES] + number(copy, HR_OF_EVENT_KIND) * HR_EVENT_NAME_SIZE,
                 event->name, HR_EVENT_NAME_SIZE - 1);
    uint64_t time = 0;
    copy_field(copy, HR_OF_EVENT_TIME, &time, sizeof time);
    event->time_ms = (hr_word)((time - started) / HR_MILLISECOND);
    event->bytes = number(copy, HR_OF_EVENT_BYTES);
    event->count = (uint32_t)number(copy, HR_OF_EVENT_COUNT);
    hr_word index = family_index(copy, HR_OF_EVENT_FAMILY);
    event->origin = index < MOST_ORIGINS ? (uint32_t)index : MOST_ORIGINS;
  }
}

// The process may have damaged its own board.
static bool read_board(const hr_proc *proc, hr_word board, hr_governed *governed) {
  for (int i = 0; i < HR_BOARD_ADDRESSES; i++)
    governed->addresses[i] = hr_proc_peek_word(proc, board + HR_BOARD_MAGIC_SIZE, i);
  hr_proc_peek(proc, board + HR_BOARD_MAGIC_SIZE + HR_BOARD_ADDRESSES * HR_WORD_SIZE(proc),
               governed->fields, sizeof governed->fields);
  for (size_t i = 0; i < HR_BOARD_FIELDS; i++) {
    hr_board_place place = governed->fields[i];
    if (place.size == 0 || place.offset + place.size > HR_BOARD_LARGEST_RECORD) return false;
  }
  return true;
}

void hr_governed_read(hr_snapshot *snapshot, hr_word board) {
  hr_proc *proc = &snapshot->proc;
  hr_governed *governed = hr_proc_take(proc, sizeof *governed);
  if (!read_board(proc, board, governed)) return;
  const hr_word *at = governed->addresses;
  uint64_t started = 0, now = hr_sys_now();
  hr_proc_peek(proc, at[HR_AT_STARTED], &started, sizeof started);
  hr_word count = hr_proc_peek_word(proc, at[HR_AT_FAMILY_COUNT], 0);
  governed->families = hr_proc_peek_word(proc, at[HR_AT_FAMILIES], 0);
  if (started == 0 || count > MOST_ORIGINS) return;
  governed->uptime_ms = (hr_word)((now - started) / HR_MILLISECOND);
  governed->pressure = hr_proc_peek_number(proc, at[HR_AT_PRESSURE], 1);

  record copy = {.proc = proc, .governed = governed};
  read_events(&copy, started);
  governed->origins = hr_proc_take(proc, (size_t)count * sizeof(void *));
  governed->origin_count = governed->origins ? (size_t)count : 0;
  // The large ones first, in case memory runs out.
  for (int least = LARGE_FAMILY; least >= 0; least -= LARGE_FAMILY) {
    for (size_t i = 0; i < governed->origin_count; i++) {
      if (governed->origins[i] != NULL) continue;
      governed->origins[i] = read_origin(&copy, i, (uint32_t)(now / HR_SECOND), (hr_word)least);
    }
  }
  snapshot->governed = governed;
}

void hr_governed_name_creators(hr_snapshot *snapshot) {
  const hr_governed *governed = snapshot->governed;
  hr_proc *proc = &snapshot->proc;
  hr_code_place **places = hr_proc_take(proc, 2 * governed->origin_count * sizeof(void *));
  if (places == NULL) return;
  size_t count = 0;
  for (size_t i = 0; i < governed->origin_count; i++) {
    hr_origin *origin = governed->origins[i];
    if (origin == NULL) continue;
    places[count++] = &origin->site;
    places[count++] = &origin->start;
  }
  hr_symbols_find(proc, places, count);
  proc->unused = (char *)places;
  for (size_t i = 0; i < governed->origin_count; i++) {
    hr_origin *origin = governed->origins[i];
    if (origin == NULL || origin->name[0] != '\0') continue;
    const char *name = origin->start.symbol[0] ? origin->start.symbol : origin->site.library;
    snprintf(origin->name, sizeof origin->name, "%.*s", HR_TITLE_SIZE - 1, name);
  }
}

hr_origin *hr_governed_origin(const hr_governed *governed, hr_word index) {
  return index < governed->origin_count ? governed->origins[index] : NULL;
}

// Where the kernel hides a thread's call, the thread's own word for it takes its place.
static void use_published_wait(hr_snapshot *snapshot, hr_thread_view *thread, hr_word futex_at,
                               hr_word stack_pointer) {
  if (thread->stack_pointer == 0) thread->stack_pointer = stack_pointer;
  thread->published_futex_at = futex_at;
  hr_snapshot_use_published_wait(snapshot, thread);
}

static void match_record(hr_snapshot *snapshot, const record *copy) {
  hr_governed *governed = snapshot->governed;
  hr_thread_view *thread = hr_snapshot_find(snapshot, (int32_t)number(copy, HR_OF_THREAD_TID));
  if (number(copy, HR_OF_THREAD_STATE) != HR_BOARD_THREAD_RUNNING || thread == NULL) return;
  hr_word index = family_index(copy, HR_OF_THREAD_FAMILY);
  thread->origin = hr_governed_origin(governed, index);
  if (thread->origin) thread->origin->listed++;
  hr_word low = number(copy, HR_OF_THREAD_STACK_LOW), high = number(copy, HR_OF_THREAD_STACK_HIGH);
  use_published_wait(snapshot, thread, copy->address + governed->fields[HR_OF_THREAD_FUTEX].offset,
                     number(copy, HR_OF_THREAD_PARKED_SP));
  if (low >= high) return;
  thread->stack_start = low;
  thread->stack_size = high - low;
  if (thread->stack_pointer - low >= high - low) thread->stack_pointer = high - 1;
  if (thread->origin && thread->stack_size < thread->origin->full_span) {
    thread->is_shrunk = true;
    governed->shrunk_threads++;
    governed->reclaimed += thread->origin->full_span - thread->stack_size;
  }
}

void hr_governed_match_threads(hr_snapshot *snapshot) {
  enum { MOST_RECORDS = 1 << 22, WAIT_WORDS = sizeof(hr_board_wait) / sizeof(uintptr_t) };
  hr_proc *proc = &snapshot->proc;
  const hr_word *at = snapshot->governed->addresses;
  record copy = {.proc = proc, .governed = snapshot->governed};
  uint32_t reads_left = MOST_RECORDS; // in case the list is damaged into a loop
  for (hr_word block = hr_proc_peek_word(proc, at[HR_AT_FIRST_BLOCK], 0);
       reads_left-- > 0 && load(&copy, HR_OF_BLOCK, block, 0);) {
    hr_word records = number(&copy, HR_OF_BLOCK_RECORDS), used = number(&copy, HR_OF_BLOCK_USED);
    block = number(&copy, HR_OF_BLOCK_NEXT);
    for (hr_word i = 0; i < used && reads_left > 0 && load(&copy, HR_OF_THREAD, records, i); i++) {
      match_record(snapshot, &copy);
      reads_left--;
    }
  }
  for (unsigned i = 0; snapshot->runtime == HR_ART && i < HR_BOARD_WAITS; i++) {
    hr_word wait = at[HR_AT_WAITS] + i * WAIT_WORDS * HR_WORD_SIZE(proc);
    if (hr_proc_peek_word(proc, wait, 0) == 0) continue;
    hr_thread_view *thread = hr_snapshot_find(snapshot, (int32_t)hr_proc_peek_word(proc, wait, 1));
    if (thread) use_published_wait(snapshot, thread, wait, hr_proc_peek_word(proc, wait, 2));
  }
}
