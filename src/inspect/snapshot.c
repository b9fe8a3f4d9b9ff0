#include "inspect/snapshot.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "inspect/governed.h"
#include "inspect/sort.h"
#include "inspect/steps.h"
#include "os/sys.h"

enum {
  THREAD_MEMORY =
      sizeof(hr_thread_view) + sizeof(hr_wait_node) + 2 * sizeof(void *) + sizeof(hr_deadlock),
  FAMILY_MEMORY = sizeof(hr_thread_family) + sizeof(void *),
  SPARE_MEMORY = 512 * 1024, // for the governor's families, and for long files such as mountinfo
};

// Leaves room for threads that start while the list is read.
static size_t with_newcomers(size_t threads) { return threads + threads / 8 + 16; }

size_t hr_snapshot_memory(int pid) {
  enum { THREADS_FIELD = 18 }; // after the name, in stat
  char path[sizeof "/proc/-2147483648/stat"], text[512];
  snprintf(path, sizeof path, pid ? "/proc/%d/stat" : "/proc/self/stat", pid);
  hr_sys_read_file(path, text, sizeof text);
  const char *name_end = strrchr(text, ')');
  size_t threads = with_newcomers(name_end ? (size_t)hr_proc_number(name_end, THREADS_FIELD) : 0);
  return HR_SNAPSHOT_LEAST_MEMORY + SPARE_MEMORY + threads * (THREAD_MEMORY + FAMILY_MEMORY);
}

int32_t hr_snapshot_index(const hr_snapshot *snapshot, int32_t inner_tid) {
  for (size_t low = 0, high = snapshot->thread_count; low < high;) {
    size_t middle = low + (high - low) / 2;
    int32_t tid = snapshot->threads[middle]->inner_tid;
    if (tid == inner_tid) return (int32_t)middle;
    if (tid < inner_tid) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return HR_WAIT_NONE;
}

hr_thread_view *hr_snapshot_find(const hr_snapshot *snapshot, int32_t inner_tid) {
  int32_t index = hr_snapshot_index(snapshot, inner_tid);
  return index == HR_WAIT_NONE ? NULL : snapshot->threads[index];
}

static bool has_exited(const char *status) {
  const char *state = hr_proc_after(status, "State:\t");
  return *state == 'Z' || *state == 'X' || *state == '\0';
}

static bool seek_live_thread(int tid, void *context) {
  hr_proc *proc = context;
  if (has_exited(hr_proc_read_thread(proc, tid, "status"))) return true;
  proc->live_tid = tid;
  return false;
}

static int open_process(hr_snapshot *snapshot, int pid) {
  hr_proc *proc = &snapshot->proc;
  proc->live_tid = pid;
  const char *status =
      pid ? hr_proc_read(proc, "status") : hr_proc_read_system(proc, "self/status");
  if (proc->error) return proc->error == ENOENT ? ESRCH : proc->error;
  snapshot->pid = proc->live_tid = (int)hr_proc_field(status, "Tgid:");
  snapshot->thread_total = (size_t)hr_proc_field(status, "Threads:");
  snapshot->nested_pids = hr_proc_number(hr_proc_after(status, "NSpid:"), 1) != HR_UNKNOWN;
  snapshot->calling_tid = pid ? 0 : (int)hr_syscall(SYS_gettid);

  const char *name = hr_proc_read(proc, "comm");
  size_t length = strlen(name); // with a newline
  snprintf(snapshot->name, sizeof snapshot->name, "%.*s", (int)length - 1, name);

  const char *tasks = hr_proc_path(proc, "task");
  proc->tasks = hr_sys_open(tasks);
  if (proc->tasks < 0) return proc->tasks == -ENOENT ? ESRCH : (int)-proc->tasks;
  proc->live_tid = 0;
  hr_proc_each_number(tasks, seek_live_thread, proc);
  proc->memory_tid = pid ? proc->live_tid : snapshot->calling_tid;
  if (proc->live_tid != 0) return 0;
  hr_sys_close(proc->tasks);
  return ESRCH;
}

// The board is in a read-only part of the library. Each copy of that has three or four.
enum { MOST_LIBRARY_PARTS = 16 };

typedef struct {
  hr_snapshot *snapshot;
  size_t part_count;
  hr_range library_parts[HR_IN_LIBRARY ? 1 : MOST_LIBRARY_PARTS];
} map_survey;

static bool survey_mapping(const hr_mapping *mapping, void *context) {
  map_survey *map = context;
  hr_snapshot *snapshot = map->snapshot;
  hr_address_space_add(&snapshot->space, mapping);
  if (mapping->name_length == 0) return true;
  if (hr_mapping_is_named(mapping, "/libart.so") || hr_mapping_is_named(mapping, "/libartd.so")) {
    if (snapshot->libart.size == 0) snapshot->libart.start = mapping->start;
    snapshot->libart.size = mapping->end - snapshot->libart.start;
    snapshot->runtime = HR_ART;
  } else if (HR_IN_APP) {
    return true;
  } else if (!HR_IN_LIBRARY && hr_mapping_is_named(mapping, HR_LIBRARY_NAME)) {
    if (mapping->access == HR_MAP_READ && map->part_count < MOST_LIBRARY_PARTS)
      map->library_parts[map->part_count++] =
          (hr_range){mapping->start, mapping->end - mapping->start};
  } else if (hr_mapping_is_named(mapping, "/libjvm.so")) {
    snapshot->runtime = HR_HOTSPOT;
  } else if (hr_mapping_is_named(mapping, "bin/python3") ||
             hr_mapping_is_named(mapping, "/libpython3")) {
    if (snapshot->runtime == HR_NATIVE) snapshot->runtime = HR_CPYTHON;
  } else if (hr_mapping_is_named(mapping, "/libc.so.6") ||
             hr_mapping_is_named(mapping, "/libc-2.")) {
    snapshot->libc = HR_GLIBC;
  } else if (hr_mapping_is_named(mapping, "/ld-musl-") ||
             hr_mapping_is_named(mapping, "musl/libc.so")) {
    snapshot->libc = HR_MUSL;
  } else if (hr_mapping_is_named(mapping, "/bionic/libc.so") ||
             hr_mapping_is_named(mapping, "/system/lib/libc.so") ||
             hr_mapping_is_named(mapping, "/system/lib64/libc.so")) {
    snapshot->libc = HR_BIONIC;
  }
  return true;
}

// Returns the address of the board, if this is a look from outside and there is one.
static hr_word survey(hr_snapshot *snapshot) {
  hr_proc *proc = &snapshot->proc;
  map_survey map = {.snapshot = snapshot};
  int error = hr_maps_each(hr_proc_path(proc, "maps"), survey_mapping, &map);
  hr_address_space_finish(&snapshot->space);
  snapshot->has_space = error == 0 && snapshot->space.mappings > 0;
  if (!HR_IN_APP && (error == -EACCES || error == -EPERM))
    hr_snapshot_note(snapshot, HR_NOTE_NO_PERMISSION);
  if (snapshot->has_space) proc->word_size = hr_address_space_is_32_bit(&snapshot->space) ? 4 : 8;
  if (HR_IS_SELF(proc)) proc->word_size = sizeof(void *);
  if (hr_snapshot_libc(snapshot) == HR_BIONIC) hr_snapshot_note(snapshot, HR_NOTE_BIONIC_MUTEXES);
  if (snapshot->runtime == HR_HOTSPOT) hr_snapshot_note(snapshot, HR_NOTE_HOTSPOT_MONITORS);
  hr_word board = 0;
  for (size_t i = 0; !HR_IS_SELF(proc) && board == 0 && i < map.part_count; i++)
    board = hr_board_find_in(proc, map.library_parts[i]);
  return board;
}

static int32_t inner_tid_of(hr_snapshot *snapshot, int32_t tid) {
  if (HR_IN_APP || !snapshot->nested_pids) return tid;
  const char *tids = hr_proc_after(hr_proc_read_thread(&snapshot->proc, tid, "status"), "NSpid:");
  hr_word next;
  for (unsigned i = 0; (next = hr_proc_number(tids, i)) != HR_UNKNOWN; i++) tid = (int32_t)next;
  return tid;
}

typedef struct {
  hr_snapshot *snapshot;
  hr_thread_view *views;
  size_t capacity;
} thread_list;

static bool add_thread(int tid, void *context) {
  thread_list *list = context;
  hr_snapshot *snapshot = list->snapshot;
  if (snapshot->thread_count == list->capacity) return false;
  hr_thread_view *thread = &list->views[snapshot->thread_count];
  *thread = (hr_thread_view){.tid = tid,
                             .inner_tid = inner_tid_of(snapshot, tid),
                             .birth_order = (uint32_t)snapshot->thread_count};
  if (hr_snapshot_sample(snapshot, thread)) snapshot->threads[snapshot->thread_count++] = thread;
  return true;
}

static bool has_lower_tid(const void *a, const void *b) {
  return ((const hr_thread_view *)a)->inner_tid < ((const hr_thread_view *)b)->inner_tid;
}

static void list_threads(hr_snapshot *snapshot) {
  hr_proc *proc = &snapshot->proc;
  size_t wanted = with_newcomers(snapshot->thread_total), room = hr_proc_room(proc);
  size_t fit = (room > SPARE_MEMORY ? room - SPARE_MEMORY / 4 : room / 2) / THREAD_MEMORY;
  thread_list list = {snapshot, NULL, wanted < fit ? wanted : fit};
  list.views = hr_proc_take(proc, list.capacity * sizeof *list.views);
  snapshot->waits = hr_proc_take(proc, list.capacity * sizeof *snapshot->waits);
  snapshot->deadlocks = hr_proc_take(proc, list.capacity * sizeof *snapshot->deadlocks);
  snapshot->threads = hr_proc_take(proc, list.capacity * sizeof(void *));
  snapshot->sorted = hr_proc_take(proc, list.capacity * sizeof(void *));

  hr_proc_each_number(hr_proc_path(proc, "task"), add_thread, &list);
  if (snapshot->thread_count == list.capacity) hr_snapshot_note(snapshot, HR_NOTE_NO_ROOM);
  if (snapshot->thread_count < list.capacity || snapshot->thread_count > snapshot->thread_total)
    snapshot->thread_total = snapshot->thread_count;
  hr_sort(snapshot->threads, snapshot->thread_count, has_lower_tid);
  memcpy(snapshot->sorted, snapshot->threads, snapshot->thread_count * sizeof(void *));
}

static void identify_late(hr_snapshot *snapshot) {
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    if (!hr_wait_is_inheriting(snapshot->threads[i])) continue;
    hr_thread_view *owner = hr_snapshot_find(snapshot, snapshot->threads[i]->owner_tid);
    if (owner) owner->holds_inheriting_lock = true;
  }
  for (size_t i = 0; i < snapshot->thread_count; i++)
    hr_wait_identify_late(snapshot, snapshot->threads[i]);
}

// A process that is exiting loses its memory first and its threads after.
static bool is_gone(hr_snapshot *snapshot) {
  hr_proc *proc = &snapshot->proc;
  int live_tid = proc->live_tid;
  const char *status = hr_proc_read(proc, "status");
  if (!has_exited(status) && (!snapshot->has_space || *hr_proc_after(status, "VmSize:")))
    return false;
  if (live_tid == snapshot->pid) return true;
  proc->live_tid = snapshot->pid;
  hr_proc_each_number(hr_proc_path(proc, "task"), seek_live_thread, proc);
  return proc->live_tid == snapshot->pid || proc->live_tid == live_tid;
}

hr_snapshot *hr_snapshot_take(const hr_snapshot_request *request, int *error) {
  hr_proc proc = {.is_self = request->pid == 0,
                  .unused = request->memory,
                  .end = (char *)request->memory + request->size,
                  .root = request->proc ? request->proc : "/proc"};
  *error = ENOMEM;
  if (request->size < HR_SNAPSHOT_LEAST_MEMORY) return NULL;
  hr_snapshot *snapshot = hr_proc_take(&proc, sizeof *snapshot);
  snapshot->proc = proc;
  *error = open_process(snapshot, request->pid);
  if (*error) return NULL;

  hr_word board = survey(snapshot);
  if (request->board != NULL) board = (uintptr_t)request->board;
  if (board != 0) hr_governed_read(snapshot, board);
  list_threads(snapshot);
  if (snapshot->governed) {
    hr_governed_match_threads(snapshot);
    hr_governed_name_creators(snapshot);
  }
  hr_snapshot_find_stacks(snapshot);
  identify_late(snapshot);
  hr_snapshot_find_deadlocks(snapshot);
  hr_snapshot_group(snapshot);
  if (!HR_IS_SELF(&proc) && is_gone(snapshot)) hr_snapshot_note(snapshot, HR_NOTE_EXITED);
  hr_sys_close(snapshot->proc.tasks);
  snapshot->proc.tasks = -1;
  return snapshot;
}
